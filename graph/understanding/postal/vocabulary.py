"""The words that addresses are made of, and the words that show talk instead."""

import re
from collections.abc import Iterable

from babel import Locale

from baton.provinces import PROVINCES
from baton.text import word_set


def any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(names, key=lambda name: (-len(name), name))))})"


# Never part of a street's or a town's name.
PROSE = word_set("""
    a about actually address addresses after again ago ah already also although am an and any anyway
    appreciate appreciated are around arrive arrives as asap at be because been before behind being
    beside between both but by can cancel cannot cant change changed changing cheers could couldnt
    cuz days deliver delivered delivery did didnt do does doesnt dollars dont dunno during either
    else email except fine for from fyi get gets getting give go goes going gonna got had has have
    having he hello her here heres hers hey hi him his hmm hours how however i id idk if ill im in
    inside instead into is isnt it items its ive just kindly know leave let lets lol maybe me mean
    meant might mine minutes months moved moving must my near nearby need needs next no nope not now
    oh ok okay on once only onto oops opposite or order orders otherwise our ours outside package
    parcel perhaps phone please pls plz possible probably put rather really redirect refund regards
    reroute said same send sending sent she ship shipped shipping should since sincerely so
    somewhere soon sorry still sure tel tell than thank thanks thankyou that thats their them then
    there these they theyre think this those though thx ticket till to today tomorrow tonight too
    try ty typo uh um unless until update updated ur urgent urgently us use using very wait want
    wanted wants was we weeks were weve what whats when where whether which while who whoops why
    with without wont would wrong xx xxx yeah yep yes yesterday you your youre yours
    bucks code ext extension invoice pin ref reference
    agent forget human mind never person policy price return returns status track tracking
    monday tuesday wednesday thursday friday saturday sunday january february september october
    november december bitte danke merci svp gracias grazie bedankt obrigado obrigada tack takk
    tschüss tschüs gruß gruss grüße grüsse mfg lg vg ciao saluti saludos groeten cordialement bisous
""")
# A place may have one in its name ("Good Hope Road"), but it shows nothing to be a name.
CHAT = word_set("""
    afternoon all amazing apologies asking awesome back bad baton best big billing boss bot
    boyfriend brilliant brother btw bye call cool correct correction current dad dads daughter dear
    details done door downstairs easy edit evening everyone excellent favor favour final first fix
    folks following forgot friend friends front girlfriend good goodbye gotcha great greetings guys
    happy heads help hold home hope hopefully husband important info issue job kind last later
    location love lovely many mate mistake mobile mom moms morning mother much mum mums nah neighbor
    neighbour new news note nothing number office old one other parents perfect place plan plans
    porch problem ps question quick ready reception request right ring second see side sister small
    something son support ta team thing thought time town unknown upstairs warm well whatever wife
    will wishes work yo entrance garage lobby rear
""")
# Written small inside a name.
PARTICLES = word_set("""
    the of upon under on by in am an im ob aan op bei der den dem des de del della delle dei di da
    das do dos du la las le les los el en sur sous et y van het ter nad sea
""")
# A town that begins with one of these has a further word.
TOWN_PREFIXES = word_set("""
    bad den sankt sint saint sainte st ste san santa santo sao são sant la las le les los el the
    new nowy nowa stary vila villa castel reggio monte puerto ciudad
""")
STREET_TYPES = word_set("""
    street st avenue ave av road rd lane ln drive dr boulevard blvd way court ct place pl terrace
    tce ter close crescent cres square sq highway hwy parkway pkwy circle cir trail trl row loop
    gardens gdns mews grove plaza broadway parade pde circuit cct esplanade freeway expressway
    turnpike nagar marg colony layout
""")
# Too common in talk to show an address without a town and postcode after them.
LOOSE_STREET_TYPES = word_set("""
    alley approach bend bridge brook centre center chase circus common commons corner cove creek
    crest croft crossing end field fields gate glen green harbor harbour heights hill hills hollow
    island landing manor meadow meadows mount oval park pass path pike point quay ridge rise run
    side spring springs trace vale valley view village vista walk wharf wynd yard
""")
TYPES_BEFORE_A_NAME = word_set("""
    rue avenue av ave boulevard boul bd blvd chemin ch allée allee impasse place quai route rang
    cours via viale piazza piazzale corso largo vicolo strada calle c/ carrer avenida avda paseo
    passeig plaza plaça camino ronda rua praça travessa ul ulica al aleja
""")
STREET_ENDINGS = word_set("""
    straße strasse str weg gasse platz allee damm ufer chaussee straat laan gracht kade plein singel
    dijk gatan gata vägen vej gade veien katu steeg ring
""")
BUILDINGS = word_set("""
    house cottage farm lodge hall manor building buildings tower towers apartments residences
    residency mansions court centre center estate park barn mill villa rectory vicarage studios
    hotel hospital school college university ltd limited inc llc llp plc corp gmbh ag bv pty co
""")
UNITS = word_set("""
    apt apartment appt app appartement flat unit suite ste room rm floor fl level lvl building bldg
    block blk tower lot plot house sector box pmb dept whg wohnung etage étage bâtiment bât piso
    puerta appartamento piano studio shop psc interno int scala bus lgh buzzer
""")
# A full stop after one of these ends no sentence.
ABBREVIATIONS = word_set("""
    st ave av rd ln dr blvd ct pl tce ter cres sq hwy pkwy cir mt ft pt str ul al bd boul ch avda
    apt appt app ste rm fl bldg blk whg int no nr mr mrs ms jr sr co ltd inc corp ne nw se sw po
""")

STATES = {
    country: frozenset(name for pair in provinces.items() for name in pair)
    for country, provinces in PROVINCES.items()
}
STATES["US"] |= {"D.C.", "D.C", "PR", "Puerto Rico", "GU", "VI", "AA", "AE", "AP"}
STATES["CA"] |= {"Québec", "Newfoundland", "Ont", "PEI", "B.C."}
COUNTRIES = frozenset(
    [name for code, name in Locale("en").territories.items() if code.isalpha()]
    + [
        name.strip()
        for name in """
            USA, U.S.A., U.S.A, U.S., United States of America, UK, U.K., Great Britain, England,
            Scotland, Wales, Northern Ireland, Republic of Ireland, The Netherlands, Holland,
            Nederland, Deutschland, Österreich, Schweiz, Suisse, Belgique, België, España, Italia,
            Sverige, Norge, Danmark, Suomi, Polska, Czech Republic, Hong Kong, Macau, UAE, NZ
        """.split(",")  # noqa: SIM905
    ]
) - {"Jordan", "Chad", "Georgia"}  # more often a signature
COUNTRY_CODES = word_set("US GB CA AU DE FR IT ES NL BE AT CH SE DK FI PL PT IE IN")
WITHOUT_POSTCODES = frozenset(
    ["Ireland", "Republic of Ireland", "Hong Kong", "Macau", "UAE", "United Arab Emirates", "Qatar"]
)
# Each is a town as well as a state or a country.
ALSO_TOWNS = frozenset(
    ["new york", "washington", "quebec", "québec", "singapore", "luxembourg", "monaco", "gibraltar"]
)
