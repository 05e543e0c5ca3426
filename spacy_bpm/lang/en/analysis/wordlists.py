"""Closed classes of English words and labels. Released weights need them: add only to OTHERS."""

from ....ml.codes import Codebook

TAGS = Codebook(
    "NN NNS NNP NNPS PRP PRP$ DT PDT CD JJ JJR JJS VB VBD VBG VBN VBP VBZ MD IN TO CC POS RB RP "
    "UH EX WDT WP WP$ WRB HYPH , . : `` '' -LRB- -RRB- $ SYM NFP FW ADD XX"
)
DEPS = Codebook(
    "ROOT nsubj nsubjpass dobj dative pobj poss attr appos conj compound nmod npadvmod oprd dep "
    "det predet amod nummod quantmod prep agent pcomp relcl acl advcl ccomp xcomp csubj acomp "
    "advmod aux auxpass cc preconj case mark neg expl intj parataxis prt punct meta"
)
ENTITIES = Codebook(
    "PERSON ORG GPE LOC FAC NORP PRODUCT EVENT WORK_OF_ART LAW LANGUAGE DATE TIME MONEY PERCENT "
    "QUANTITY CARDINAL ORDINAL",
    other="none",
)

NOUN_TAGS = "NN NNS NNP NNPS"
NAME_TAGS = "NNP NNPS"
VERB_TAGS = "VB VBD VBG VBN VBP VBZ MD"
PUNCTUATION_TAGS = "HYPH , . : `` '' -LRB- -RRB- NFP"
SUBJECT_DEPS = "nsubj nsubjpass"

PRONOUNS = {
    "I": "i me my mine myself",
    "we": "we us our ours ourselves",
    "you": "you your yours yourself yourselves ya thou thee thy thyself",
    "he": "he him his himself",
    "she": "she her hers herself",
    "it": "it its itself",
    "they": "they them their theirs themselves themself 'em ’em",
    "this": "this",
    "that": "that",
    "these": "these those both",
}
REFLEXIVES = (
    "myself ourselves yourself yourselves thyself himself herself itself themselves themself"
)
POSSESSIVES = "my our your thy his its their"
OBJECT_FORMS = "me us him her them"
DETERMINERS = {
    "the": "the",
    "a": "a an",
    "this": "this these",
    "that": "that those",
    "some": "some many several few most much more such",
    "every": "all every each any both either",
    "no": "no neither",
    "another": "another other",
    "which": "which what whose",
}
INDEFINITE_PEOPLE = "someone somebody anyone anybody everyone everybody nobody"
INDEFINITE_THINGS = "something anything everything nothing"

MALE_TITLES = "mr mr. mister sir lord monsieur herr signor senor señor fr."
FEMALE_TITLES = "mrs mrs. ms ms. miss madam madame mme mme. mademoiselle dame frau signora señora"
NEUTRAL_TITLES = (
    "dr dr. doctor prof prof. professor president senator sen. rep. gov. governor judge justice "
    "captain capt. colonel col. gen. lieutenant lt. sergeant sgt. rev. reverend mx mx. minister "
    "mayor officer detective inspector chancellor bishop"
)
# Kinship, rank and words that name a sex. Job titles in -man are left out on purpose.
MALE_NOUNS = (
    "man boy gentleman guy lad male father dad daddy papa son brother uncle nephew husband "
    "grandfather grandpa grandson stepfather stepson godfather boyfriend fiance fiancé widower "
    "bridegroom bachelor king prince duke earl baron emperor tsar sultan pope monk"
)
FEMALE_NOUNS = (
    "woman girl lady gal lass female mother mom mum mommy mummy mama mamma daughter sister aunt "
    "auntie niece wife grandmother grandma granny granddaughter stepmother stepdaughter godmother "
    "girlfriend fiancee fiancée widow bride queen princess duchess countess baroness empress nun "
    "actress waitress hostess stewardess heiress goddess mistress governess heroine landlady "
    "spokeswoman chairwoman businesswoman congresswoman policewoman saleswoman"
)
NAME_SUFFIXES = "jr jr. sr sr. ii iii iv"
HONOURS = "OBE MBE CBE KBE DBE KCB CMG QC KC MP MEP MSP PhD DPhil MD MBA FRS RN CPA Esq"
NAME_PARTICLES = "de da di du del van von der den al el bin ibn"
COMPANY_SUFFIXES = "inc inc. ltd ltd. llc llp plc corp corp. co. gmbh limited corporation"

SPEECH_VERBS = (
    "say says said saying tell tells told telling ask asks asked add adds added adding reply "
    "replies replied answer answers answered write writes wrote explain explains explained "
    "state states stated stating cried cries shouted shouts whispered whispers exclaimed muttered "
    "murmured continued continues remarked observed insisted declared noted notes recalled "
    "recalls commented admitted announced argued warned promised responded repeated called "
    "yelled screamed snapped sighed laughed demanded inquired suggested complained concluded "
    "tweeted thought returned began"
)
# After these, a plain pronoun may mean the subject: "She took it with her."
PLACE_PREPOSITIONS = (
    "with behind before around near beside above below beneath under over within about upon "
    "toward towards past of in on between among after"
)
# "It is hard to say", "it seems that", "it rained".
EXTRAPOSING_PREDICATES = (
    "hard easy easier difficult possible impossible important necessary essential vital crucial "
    "clear unclear obvious evident true likely unlikely good better best nice great safe useful "
    "helpful interesting surprising strange odd fair wise wrong rude common rare worth time "
    "shame pity mistake pleasure honor honour idea late early illegal reasonable okay ok fine"
)
SEEMING_VERBS = "seem seems seemed appear appears appeared turns turned happens happened"
WEATHER_VERBS = "rain rains rained raining snow snows snowed snowing drizzling hailing"
CLITICS = "n't n’t 's ’s 'm ’m 're ’re 've ’ve 'll ’ll 'd ’d"
OPENING_QUOTES = "“ `` ‘ ` «"
CLOSING_QUOTES = "” '' »"
DOUBLE_QUOTES = "\" “ ” `` '' « »"
OTHERS = "\" ' ’ , ? ! . ( ) to and or hereinafter as because"

WORDS = Codebook(
    " ".join(
        [
            *PRONOUNS.values(),
            *DETERMINERS.values(),
            *(INDEFINITE_PEOPLE, INDEFINITE_THINGS, MALE_TITLES, FEMALE_TITLES, NEUTRAL_TITLES),
            *(MALE_NOUNS, FEMALE_NOUNS, NAME_SUFFIXES, COMPANY_SUFFIXES, SPEECH_VERBS),
            *(EXTRAPOSING_PREDICATES, SEEMING_VERBS, WEATHER_VERBS, CLITICS),
            *(PLACE_PREPOSITIONS, OPENING_QUOTES, CLOSING_QUOTES, NAME_PARTICLES, OTHERS),
        ]
    )
)
FAMILIES = Codebook(" ".join(PRONOUNS), other="no pronoun")
FAMILY_OF_WORD = WORDS.mapping_to(FAMILIES, PRONOUNS)
PERSONAL = "I we you he she it they"
TITLES = f"{MALE_TITLES} {FEMALE_TITLES} {NEUTRAL_TITLES}"
