"""Glosses short Chinese replies. A word that is not listed stays, and so spoils a plain yes."""

import re

# The first that fits wins, so a longer phrase stands before its parts.
_GLOSSES = {
    "(?:请|帮我)?(?:取消|撤[销回])(?:我的|这个)?(?:退[款货](?:申请)?|申请)": "cancel refund",
    "我?先?(?:不[想用要需]{0,2}|别)(?:帮我)?取消(?:订单)?了?": "dont cancel",
    "我?先?(?:不[想用要需]{0,2}|别)退[款货]?了": "dont refund",
    "我?(?:地址)?不用?改(?:地址)?了": "dont change the address",
    "我?(?:还是|决定)?留[着下]了?|保留订单": "keep it",
    "(?:还是|那就?)?算了|当我没说|没事了": "never mind",
    "我?改(?:变)?主意了": "changed my mind",
    "对不起|不好意思|抱歉": "sorry",
    "(?:非常|十分|太)?(?:谢谢|感谢|多谢)[你您]?(?:的帮[助忙])?了?": "thanks",
    "谢[了啦]|辛苦[你您]?了|唔该": "thanks",
    "再见|拜拜|晚安|没有?(?:别|其[他它])的?(?:事|问题)?了": "bye",
    "[你您]们?好|大家好|哈[喽啰罗]|嗨|(?:早上|上午|中午|下午|晚上)好|[早午]安|在吗": "hi",
    "我?(?:知道|明白|了解|懂)了?|收到$|不错|太好了": "got it",
    "(?:暂时|先)?不(?:用了?|需要了?|要(?!了)|是的?|对|行|可以|同意|确认|好|了)?|否|别|拒绝": "no",
    "没问题|没错|是的?|对的?|当然|我?(?:确认|确定|同意)(?:无误)?|可以的?|继续|就这样办?": "yes",
    "好[的滴嘞哒]?|行|嗯": "ok",
    "麻烦[你您]?了?|请": "please",
    "[吧啊呀哦噢啦哈喔亲。、]|(?<![ -~])(?<!^)~+": "",
}
_WORDING = re.compile("|".join(f"({source})" for source in _GLOSSES))
_ENGLISH = list(_GLOSSES.values())


def gloss_reply(folded: str) -> str:
    if folded.isascii():
        return folded
    return _WORDING.sub(lambda found: f" {_ENGLISH[(found.lastindex or 0) - 1]} ", folded)
