"""What Baton knows of countries' addresses, by country code."""


def _by_code(listed: str) -> dict[str, str]:
    entries = (entry.split() for entry in listed.split(","))
    return {code: " ".join(name) for code, *name in entries}


COUNTRY_NAMES = {
    "US": ("USA", "U.S.A", "U.S", "United States of America"),
    "GB": ("UK", "U.K", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland"),
}
# Elsewhere, a postcode has the shape of the one that the order has now.
POSTCODES = {"US": r"\d{5}(?:-\d{4})?", "GB": r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}"}
POSTCODES |= {"CA": r"[a-z]\d[a-z] ?\d[a-z]\d", "NL": r"\d{4} ?[a-z]{2}"}
PROVINCES = {
    "US": _by_code("""
        AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
        DE Delaware, DC District of Columbia, FL Florida, GA Georgia, HI Hawaii, ID Idaho,
        IL Illinois, IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine,
        MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota, MS Mississippi, MO Missouri,
        MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico,
        NY New York, NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon,
        PA Pennsylvania, RI Rhode Island, SC South Carolina, SD South Dakota, TN Tennessee,
        TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington, WV West Virginia, WI Wisconsin,
        WY Wyoming
    """),
    "CA": _by_code("""
        AB Alberta, BC British Columbia, MB Manitoba, NB New Brunswick,
        NL Newfoundland and Labrador, NT Northwest Territories, NS Nova Scotia, NU Nunavut,
        ON Ontario, PE Prince Edward Island, QC Quebec, SK Saskatchewan, YT Yukon
    """),
    "AU": _by_code("""
        ACT Australian Capital Territory, NSW New South Wales, NT Northern Territory,
        QLD Queensland, SA South Australia, TAS Tasmania, VIC Victoria, WA Western Australia
    """),
    "GB": {},  # Shopify records a nation, which no British address needs
}
