"""One small file for each reader. All of them tell the same story."""

import json

from spacy_bpm.documents.format_table import FORMATS, code_at
from spacy_bpm.formats.parsing import Writing

TEXT = "Ana met Raj del Rio.\nThey thanked her."
WORDS = [["Ana", "met", "Raj", "del", "Rio", "."], ["They", "thanked", "her", "."]]
CHAINS = [["Ana", "her"], ["Raj del Rio"], ["They"]]


def tabbed(text):
    return "".join(
        line if line.startswith("#") else line.replace(" ", "\t") for line in text.splitlines(True)
    )


CONLL = tabbed("""\
#begin document (talk/a); part 002
talk/a 2 0 Ana NNP (S* - - - Mei * (1)
talk/a 2 1 met VBD * - - - Mei * -
talk/a 2 2 Raj NNP * - - - Mei * (2
talk/a 2 3 del NNP * - - - Mei * -
talk/a 2 4 Rio NNP * - - - Mei * 2)
talk/a 2 5 . . *) - - - Mei * -

talk/a 2 0 They PRP (S* - - - Tom * (3)
talk/a 2 1 thanked VBD * - - - Tom * -
talk/a 2 2 her PRP * - - - Tom * (1)
talk/a 2 3 . . *) - - - Tom * -

#end document
""")
CONLLU = tabbed("""\
# newdoc id = a
# global.Entity = eid-etype-head-other
# sent_id = first
# speaker = Mei
# text = Ana met Raj del Rio.
1 Ana Ana PROPN NNP Number=Sing 2 nsubj 2:nsubj Entity=(e1-person-1)
2 met meet VERB VBD _ 0 root 0:root Gloss=met
3 Raj Raj PROPN NNP _ 2 obj 2:obj Entity=(e2-person-1
4-5 del _ _ _ _ _ _ _ _
4 de de ADP _ _ 6 case 6:case _
5 el el DET _ _ 6 det 6:det _
6 Rio Rio PROPN NNP _ 3 nmod 3:nmod Entity=e2)|SpaceAfter=No
7 . . PUNCT . _ 2 punct 2:punct _

# sent_id = second
# text = They thanked her.
1 They they PRON PRP _ 2 nsubj 2:nsubj Entity=(e3-person-1)|SplitAnte=e1<e3,e2<e3
2 thanked thank VERB VBD _ 0 root 0:root _
2.1 _ _ PRON _ _ _ _ 2:obl Entity=(e2-person-1)
3 her she PRON PRP _ 2 obj 2:obj Entity=(e1-person-1)|SpaceAfter=No
4 . . PUNCT . _ 2 punct 2:punct _

""")
DEMOCRAT = tabbed("""\
#begin document (ge/a); part 000
1 Ana Ana PROPN _ _ 2 nsubj _ _ _ 0 (PER) (PER) (1)
2 met meet VERB _ _ 0 root _ _ _ 0 * * _
3 Raj Raj PROPN _ _ 2 obj _ _ _ 0 * * (2
4-5 del _ _ _ _ _ _ _ _ _ 0 * * _
4 de de ADP _ _ 6 case _ _ _ 0 * * _
5 el el DET _ _ 6 det _ _ _ 0 * * _
6 Rio Rio PROPN _ _ 3 nmod _ _ _ 0 * * 2)
7 . . PUNCT _ _ 2 punct _ _ _ 0 * * _

1 They they PRON _ _ 2 nsubj _ _ _ 1 * * (3)
2 thanked thank VERB _ _ 0 root _ _ _ 1 * * _
3 her she PRON _ _ 2 obj _ _ _ 1 * * (1)
4 . . PUNCT _ _ 2 punct _ _ _ 1 * * _
#end document
""")
ANN = (
    "T1\tMarkable 0 3\tAna\nT2\tPerson 8 19\tRaj del Rio\nT3\tMarkable 21 25\tThey\n"
    "T4\tMarkable 34 37\ther\nR1\tCoref Arg1:T4 Arg2:T1\t\n"
    "R2\tSplit_antecedent Arg1:T3 Arg2:T1\t\nR3\tSplit_antecedent Arg1:T3 Arg2:T2\t\n"
)
FLAT = [word for sentence in WORDS for word in sentence]
INCLUSIVE = [[[0, 0], [8, 8]], [[2, 4]], [[6, 6]]]
RECORDS = {
    "characters": {
        "id": "a",
        "text": TEXT,
        "chains": [[[0, 3], [34, 37]], [{"start": 8, "end": 19, "label": "PER"}], [[21, 25]]],
        "plurals": [{"start": 21, "end": 25, "members": [[0, 3], [8, 19]], "confidence": 0.5}],
        "turns": [{"speaker": "Mei", "start": 0, "end": 20}],
        "sentence_starts": [0, 21],
        "part": "002",
    },
    "e2e": {"doc_key": "a_2", "sentences": WORDS, "speakers": ["M", "T"], "clusters": INCLUSIVE},
    "pieces": {
        "doc_key": "a_2",
        "sentences": [
            ["[CLS]", "An", "##a", "met", "Raj", "del", "Ri", "##o", ".", "[SEP]"],
            ["[CLS]", "[unused19]", "Tom", "[unused73]", *WORDS[1], "[SEP]"],
        ],
        "subtoken_map": [0, 0, 0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7, 8, 9, 9],
        "sentence_map": [0] * 10 + [1] * 9,
        "clusters": [[[1, 2], [16, 16]], [[4, 7]], [[14, 14]]],
    },
    "maverick": {"tokens": FLAT, "clusters_token_offsets": INCLUSIVE},
    "wl-coref": {
        "document_id": "a",
        "cased_words": FLAT,
        "sent_id": [0] * 6 + [1] * 4,
        "part_id": [2] * 10,
        "speaker": ["Mei"] * 10,
        "span_clusters": [[[0, 1], [8, 9]], [[2, 5]], [[6, 7]]],
    },
    "preco": {
        "id": "dev_1",
        "sentences": [WORDS[0], [" "], WORDS[1]],
        "mention_clusters": [[[0, 0, 1], [2, 2, 3]], [[0, 2, 5]], [[2, 0, 1]]],
    },
}
FILES = {
    "a.conll": CONLL,
    "a.conllu": CONLLU,
    "democrat.conll": DEMOCRAT,
    "a.ann": ANN,
    **{f"{name}.jsonl": json.dumps(record) + "\n" for name, record in RECORDS.items()},
}


def write_samples(folder):
    for name, content in {**FILES, "a.txt": TEXT, "a.bpm": '{"id": "b", "part": "1"}'}.items():
        (folder / name).write_bytes(content.encode())


def texts(document, mentions):
    return [document.text[mention[0] : mention[1]] for mention in mentions]


def chains_in(document):
    return [texts(document, chain) for chain in document.chains]


def as_text(documents, format, base, report, as_read=False):
    writer = code_at(FORMATS[format].writer)
    return b"".join(writer(documents, Writing(base, report, as_read))).decode()
