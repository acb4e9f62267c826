import json
from random import Random

import pytest

from quotewire_extract.engines.jtbd.engine import LocalItem, LocalReading
from training.jtbd.corpus import HELD_OUT, LABELS, OUTSIDE, SOURCES, Text, read_source, text_hash
from training.jtbd.documents import DATA, read_documents
from training.jtbd.network.untidy import untidy
from training.jtbd.scores import agreement, proposal_agreement
from training.jtbd.targets import UNLABELLED, is_for_calibration, target


def test_no_test_document_is_trained_on():
    train, test = read_documents(DATA / "train"), read_documents(DATA / "test")
    assert len({document.id for document in train + test}) == len(train) + len(test)
    assert not {document.text for document in train} & {document.text for document in test}


@pytest.mark.parametrize("unit", [".", "!", ",", ",.", "?"])
def test_a_unit_made_untidy_is_never_empty(unit):
    random = Random(0)
    assert all(untidy(unit, random) for _ in range(2000))


def test_a_malformed_line_is_named(tmp_path):
    (tmp_path / "x.txt").write_text("=== x-1 en review on\npxom | The bus is late.\n")
    with pytest.raises(ValueError, match=r"x\.txt:2"):
        read_documents(tmp_path)


def test_an_answer_that_needs_its_question_teaches_its_kind_but_no_topic(tmp_path):
    answers = (f"=== x-{number} en survey asked\npiom | Too far\n" for number in range(30))
    (tmp_path / "x.txt").write_text("".join(answers))
    documents = read_documents(tmp_path)
    assert {target("topic", answer, answer.units[0]) for answer in documents} == {UNLABELLED}
    assert {target("kind", answer, answer.units[0]) for answer in documents} == {2}
    assert not any(map(is_for_calibration, documents))


def test_an_item_counts_only_with_the_right_span_and_kind(tmp_path):
    (tmp_path / "x.txt").write_text(
        "=== x-1 en review on\npiom | Late.\ngiom | Clean.\n\npiom | Full.\n- | Bye.\n"
    )
    [document] = read_documents(tmp_path)
    assert document.text == "Late. Clean.\n\nFull. Bye."
    spans = [(0, 5), (6, 12), (14, 24)]
    items = [LocalItem(*span, "pain", 1.0, "individual", "opinion", "multiple") for span in spans]
    scores = agreement([(document, LocalReading(items, 1.0))])
    assert scores["F1, sentence and kind"] == pytest.approx(1 / 3)


POST = "🚲 Zu eng. Bitte ändern!"


def cimt(folder, rows, labels):
    usual = {"language": "de", "on_topic": True, "category": "CD_B"}
    (folder / "cimt.jsonl").write_text("".join(json.dumps(usual | row) + "\n" for row in rows))
    (folder / "train").mkdir()
    (folder / "train/cimt.txt").write_text("".join(f"{text_hash(t)} {c}\n" for t, c in labels))
    return list(read_source(folder, "cimt", folder))


def test_labels_meet_their_texts_by_hash_and_offset(tmp_path):
    rows = [{"text": POST}, {"text": "Kalt. Teuer.", "on_topic": False}, {"text": "Radweg"}]
    labelled, by_category, unlabelled = cimt(tmp_path, rows, [(POST, "on 0-9:piom 10-23:giom")])
    kinds = [(unit.text, unit.labels["kind"]) for unit in labelled.document.units]
    assert kinds == [("🚲 Zu eng.", "pain"), ("Bitte ändern!", "gain")]
    assert (by_category.document.on_topic, len(by_category.document.units)) == (False, 2)
    assert unlabelled.document is None


def test_a_labelled_text_on_another_subject_teaches_its_kinds_as_off_topic(tmp_path):
    [text] = cimt(tmp_path, [{"text": POST}], [(POST, "off 0-9:piom 10-23:-")])
    taught = [
        [target(head, text.document, unit) for unit in text.document.units]
        for head in ("topic", "kind")
    ]
    assert taught == [[0, 0], [2, 0]]


def test_a_held_out_consultation_is_held_out_whole(tmp_path):
    rows = [{"text": f"{c} {n}", "category": c} for c in ("CD_B", "MC_K") for n in range(60)]
    parts = {(text.source, text.part) for text in cimt(tmp_path, rows, [])}
    used = {("cimt", part) for part in ("training", "development", "test")}
    assert parts == used | {("cimt/MC_K", "held-out")}


def test_another_corpus_than_the_labelled_one_is_refused(tmp_path):
    with pytest.raises(ValueError, match="lacks 1 of 1 labelled texts"):
        cimt(tmp_path, [{"text": POST + " "}], [(POST, "off")])


def test_labels_are_of_known_sources_and_none_for_training_is_of_a_held_out_file():
    assert {path.stem for path in LABELS.glob("*/*.txt")} <= {*SOURCES, *OUTSIDE}
    assert not {path.stem for path in LABELS.glob("train/*.txt")} & {*HELD_OUT, *OUTSIDE}


def test_gains_are_held_against_peoples_own_sentences():
    text = Text("", "de", "cimt", "test", None, [(0, 10, True), (10, 20, True), (20, 30, False)])
    found = [(0, 4, "gain"), (5, 9, "gain"), (10, 20, "pain"), (19, 30, "gain")]
    items = [LocalItem(*item, 1.0, "individual", "opinion", "multiple") for item in found]
    assert proposal_agreement([(text, LocalReading(items, 1.0))])["F1, gains"] == 0.5
