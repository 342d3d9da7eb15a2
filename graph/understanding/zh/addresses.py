"""Chinese postal addresses, which run from the province down to the door."""

import re

from tools.chinese import count_han, simplified

_BREAK = re.compile(
    r"([,\n] ?|[。!?;:]|[改换](?:[寄送发]?[到至]|[成为])|[寄送发搬][到至往去]|改[寄送]"
    r"|地址[是为]?|应该是|住在|不是|而?是(?=..[省市])|从|订单号? ?#?[\dA-Za-z-]*"
    r"|电话|手机|收[件货]人|谢谢|麻烦|请|可以|好吗|[吧吗了])"
)
_REGION = re.compile(r"..[省市区县镇乡]|香港|九龙|新界|澳门|北京|上海")
_STREET = re.compile(r".[路街道巷弄村苑]|胡同|小区|大[厦楼学]|花园|公寓|广场|中心")
_DOOR = re.compile(r"[\d一二三四五六七八九十A-Z] ?(?:[号栋幢座室楼层]|单元)")
_POSTCODE = re.compile(r"(?:邮编)? ?\d{6} ?")
_OLD = re.compile(r"(?:不是|从|(?:原|旧|原来的|以前的)地址[是为]?:?|[不别]要?[寄送]到) ?$")
_LONGEST_ADDRESS = 120


def find_chinese_addresses(text: str) -> list[tuple[int, int, bool]]:
    """The start and end of each address, and whether it is one that the customer has left."""
    if not count_han(text):
        return []
    text = simplified(text)
    spans: list[tuple[int, int]] = []
    position = 0
    for index, piece in enumerate(_BREAK.split(text)):
        start, position = position, position + len(piece)
        if index % 2 or not (_parts(piece) or _POSTCODE.fullmatch(piece)):
            continue
        if spans and not text[spans[-1][1] : start].strip(", \n"):
            start = spans.pop()[0]
        spans.append((start, position))
    return [
        (start, end, bool(_OLD.search(text[:start][-12:])))
        for start, end in spans
        if end - start <= _LONGEST_ADDRESS
        and _DOOR.search(text[start:end])
        and _parts(text[start:end]) >= 2
    ]


def _parts(text: str) -> int:
    return sum(bool(part.search(text)) for part in (_REGION, _STREET, _DOOR))
