import spacy_bpm

PAGE = "<p>Helen <b>Marsh</b> said that she had won.</p><p>Ask Tom &amp; Co.</p>"


def test_names_come_from_the_prose_and_offsets_from_the_document(nlp):
    doc = spacy_bpm.process(nlp, PAGE, format="html")
    (chain,) = doc._.bpm_chains
    assert (chain.name, chain.aliases, chain.label) == ("Helen Marsh", ["Helen Marsh"], "PERSON")
    assert spacy_bpm.resolve(doc, min_confidence=0).text == PAGE.replace("she", "Helen Marsh")
    rows = spacy_bpm.entities(doc)
    assert [row["name"] for row in rows] == ["Helen Marsh", "Tom & Co."]
    assert all(PAGE[m["start"] : m["end"]] == m["text"] for row in rows for m in row["mentions"])
    assert "&lt;b&gt;" not in spacy_bpm.render(doc)


def test_you_is_surely_the_addressee_unless_it_is_quoted(nlp):
    mail = "From: Dana <d@example.org>\nTo: Omar <o@example.org>\n\n"
    mail += 'Can you pay? Signs say "you win".\n'
    doc = spacy_bpm.process(nlp, mail, format="email")
    resolved = spacy_bpm.resolve(doc, speakers=True, min_confidence=1)
    assert [(edit.new, edit.confidence) for edit in resolved.edits] == [("Omar", 1.0)]
