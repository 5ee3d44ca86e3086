import numpy as np
import pytest

from projector_export.analysis.topics import topic_columns
from projector_export.core.columns import objects
from projector_export.core.prose import choose_text_column, prose_columns

ENGLISH = ["What about the {}?", "I have to know, is it my {} or not", "{}. Can you do that?", "Why is there a {}"]


def topics_of(subjects, frames=ENGLISH, clusters=None):
    texts = [frames[turn % len(frames)].format(subject) for subject in subjects for turn in range(40)]
    finer = np.repeat(np.arange(len(subjects)), 40)
    columns = topic_columns(texts, finer if clusters is None else np.repeat(clusters, 40), finer)
    return {name: column[::40].tolist() for name, column in columns.items()}


def test_a_cluster_is_named_by_its_phrase_as_it_is_written():
    subjects = ["exchange rate", "source of funds", "top up", "PIN", "Apple Pay"]
    assert topics_of(subjects)["topic"] == subjects


def test_a_subtopic_says_what_sets_it_apart_in_its_cluster():
    names = topics_of(["card, stolen", "card, expired", "refund"], clusters=[0, 0, 1])
    assert names["topic"][0] == names["topic"][1]
    assert names["topic"][0].startswith("card")
    assert [name.split(",")[0] for name in names["subtopic"]] == ["stolen", "expired", "refund"]


@pytest.mark.parametrize(
    ("frames", "subjects"),
    [
        (["Wo ist die {}?", "Ich habe eine Frage zur {}"], ["Überweisung", "Karte", "Gebühr"]),
        (["{} क्या है", "मुझे {} चाहिए"], ["किताब", "पानी", "दुकान"]),
        (["我的{}在哪里", "请问{}怎么办"], ["信用卡", "汇率", "密码"]),
    ],
)
def test_the_fillers_of_other_languages_are_left_out(frames, subjects):
    assert topics_of(subjects, frames)["topic"] == subjects


def test_markup_addresses_and_numbers_are_no_names():
    subjects = [f'<div class="{kind}">{kind}</div> https://example.org/{kind}s 12345' for kind in ("tea", "rice")]
    assert topics_of(subjects)["topic"] == ["tea", "rice"]


def test_the_forms_of_a_word_count_once():
    assert topics_of(["transfer. transfers. transferred", "fee"])["topic"] == ["transfer", "fee"]


@pytest.mark.parametrize("seed", range(5))
def test_names_are_distinct_whatever_the_texts(seed):
    rng = np.random.default_rng(seed)
    words = np.array(["card", "fee", "the", "up", "not", "", "?", "42", "é", "\n", "猫"])
    texts = [None if rng.random() < 0.2 else " ".join(rng.choice(words, rng.integers(4))) for _ in range(600)]
    clusters = rng.integers(12, size=600)
    texts = [None if cluster < 2 else text for text, cluster in zip(texts, clusters, strict=True)]
    columns = topic_columns(texts, clusters, rng.integers(3, size=600))
    assert len(set(zip(clusters, columns["topic"], strict=True))) == len(set(columns["topic"])) == 12
    assert len(set(zip(clusters, columns["subtopic"], strict=True))) == len(set(columns["subtopic"]))


@pytest.mark.parametrize("text", [None, "", "123 456", "it is"])
def test_without_words_there_are_no_topics(text):
    assert topic_columns([text] * 30, np.arange(30) % 2, np.arange(30) % 4) == {}


def test_the_text_column_is_prose_and_not_ids_names_paths_or_classes():
    def column(form):
        return objects([form.format(row, row % 3) for row in range(60)])

    others = {
        "id": column("ticket-{0}"),
        "author": column("Ada King{0} Lovelace"),
        "file": column("my photos/day {0}/img.jpg"),
        "when": column("2024-01-01 10:{0}:00"),
        "class": column("a long name of class {1}"),
        "meta": column('{{"a": "b", "c d e": "f g h {0}"}}'),
        "price": np.arange(60.0),
    }
    assert choose_text_column(others) is None
    prose = {"note": column("this is quite a long note about item {0}"), "Text": column("hello {0}")}
    assert prose_columns(others | prose) == ["Text", "note"]
    assert choose_text_column({"内容": column("我的信用卡昨天丢了怎么办{0}")}) == "内容"
