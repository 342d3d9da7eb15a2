import pytest

from baton.masking import mask_with_passwords


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4111111111111111", "[card number hidden]"),
        ("it's 4111-1111-1111-1111.", "it's [card number hidden]."),
        ("amex 3782 822463 10005 thanks", "amex [card number hidden] thanks"),
        ("卡号4111111111111111谢谢", "卡号[card number hidden]谢谢"),
        ("order 1001 4111 1111 1111 1111 12/28", "order 1001 [card number hidden] 12/28"),
        ("key sk_live_abcdefghijkl1234", "key [hidden]"),
        (
            "the card for the order is 4111111111111111",
            "the card for the order is [card number hidden]",
        ),
        ("my order: 4111\xa01111\n1111 1111", "my order: [card number hidden]"),
        ("security code on my card is 123", "security code on my card is [hidden]"),
        ("my password for the site is Hunter22!", "my password for the site is [hidden]"),
        ("password: swordfish", "password: [hidden]"),
        ("密码是abc123", "密码是[hidden]"),
    ],
)
def test_card_numbers_and_secrets_are_hidden_and_hiding_twice_changes_nothing(text, masked):
    assert mask_with_passwords(text) == masked
    assert mask_with_passwords(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "order 4111111111111111",
        "4111111111111112 fails its check digit",
        "tracking 1Z999AA10123456784",
        "orders 1001 1002 1003 1004",
        "call +1 415 555 0100",
        "my password is wrong",
    ],
)
def test_what_only_looks_like_one_is_kept(text):
    assert mask_with_passwords(text) == text
