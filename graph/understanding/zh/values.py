"""Glosses the words around numbers: 订单1002退二十块 becomes "order 1002 refund 20 bucks"."""

import re
from decimal import Decimal

from tools.chinese import HAN, count_han, simplified

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2}
_PLACES = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_DIGIT = f"[{''.join(_DIGITS)}]"
_MONEY = "元|圆|块|美[元金]|刀|欧|英镑|港[币元]|日[元圆]|人民币|新?台币"
# 一块 is also "together", and 块 also counts rugs.
_SPELLED = re.compile(rf"(?!一块[^钱])(?:{_DIGIT}|[十百千万]){{1,12}}(?=多?(?:{_MONEY}))")
_TENTHS = re.compile(
    rf"(?<![\d.])(\d{{1,9}})[块元](\d|{_DIGIT})(?:[毛角]|(?![\d{HAN}])|(?=[就吧]))"
)

# The first that fits wins, so a longer phrase stands before its parts.
_GLOSSES = {
    "(?:快递|物流|运)单号码?是?|运单": "tracking",
    "工单(?:编?号码?)?[是为]?": "ticket",
    "订?单编?号码?[是为]?|编号[是为]?": "order number",
    "订单[是为]?|单子": "order",
    "(?:电话|手机)(?:号码?)?[是为]?|联系方式[是为]?": "phone",
    "(?:邮编|邮政编码|邮递区号|[尾卡型]号|验证码|优惠码|发票号?码?)(?:[是为]|改[成为])?": "code",
    "美[元金]|刀": "USD",
    "欧元?": "EUR",
    "英镑": "GBP",
    "日[元圆]": "JPY",
    "港[币元]": "HKD",
    "(?:[元块]钱?)?人民币": "CNY",
    "新?台币": "TWD",
    # Like "$", these stand for whatever the shop charges in.
    r"(?:(?<=\d)|(?<=\d ))多?(?:块钱?|元|圆)": "bucks",
    r"(?:(?<=\d)|(?<=\d ))(?:[天日周年月点个件只盏条张套台双次号楼室栋岁折米]"
    "|小时|分钟|星期|厘米|公[分斤])(?!订单|单)": "units",
    "不[用要需是必]{1,2}退?(?:全额|全部|全退|一半)": "",
    "一半|半价|半额|百分之五十": "half",
    "全额|全款|全部?都?退|整单|退全部|剩[下余]的?|^全部$": "in full",
    "已经?退了|退过": "already refunded",
    "(?:支?付|花|扣|收)了我?|实付|原价|总?价[格值]?是|一共|总共": "paid",
    "多[扣收付]了?我?": "overcharged",
    "再退(?:给?我)?": "refund another",
    "不是": "not",
    "改[成为]|应该是|我是说": "make it",
    "退[还回]?给?我|[赔补]偿?给?我": "refund me",
    "退[款货钱费还回]?|赔偿?|补偿": "refund",
    "取消|撤销": "cancel",
    "查询?|追踪|到哪|物流|快递|包裹|发货|发了|状态|进度|[到送]货|地址|收到": "track",
    "还是|或者?": "or",
    "和|跟|以及|还有|、": "and",
    "。": ".",
    f"[{HAN}]": "",
}
_WORDING = re.compile("|".join(f"({source})" for source in _GLOSSES))
_ENGLISH = list(_GLOSSES.values())


def gloss_values(text: str) -> str:
    if not count_han(text):
        return text
    text = _SPELLED.sub(lambda found: str(_read_numeral(found[0])), simplified(text))
    text = _TENTHS.sub(_with_tenths, text)
    glossed = _WORDING.sub(lambda found: f" {_ENGLISH[(found.lastindex or 0) - 1]} ", text)
    return " ".join(glossed.split())


def _with_tenths(found: re.Match[str]) -> str:
    tenths = _DIGITS.get(found[2]) or int(found[2].replace("零", "0"))
    return f"{Decimal(found[1]) + Decimal(tenths) / 10:.2f}元"


def _read_numeral(numeral: str) -> int:
    total = digit = 0
    place = 10
    for character in numeral:
        if character == "万":
            total, digit, place = ((total + digit) or 1) * 10_000, 0, 10_000
        elif character in _PLACES:
            place = _PLACES[character]
            total, digit = total + (digit or 1) * place, 0
        elif character == "零":
            place = 10
        else:
            digit = _DIGITS[character]
    return total + digit * place // 10  # 两百五 is 250, and 两百零五 is 205.
