import pytest

from termweave.service import Workspace

TEXTS = {
    "en": "After the war the gardeners planted many trees along the old canal.",
    "de1": "Die Gärten hinter den Häusern sind im Sommer besonders schön, und das war immer so.",
    "de2": "Das Dach des Hauses wurde im letzten Jahr von einem Sturm beschädigt.",
    "de3": "Wir haben ein kleines Haus mit einem Garten am Rand der Stadt gekauft, und es war billig.",
    "ru1": "Садовники посадили новые деревья вдоль старого канала.",
    "ru2": "Мы поблагодарили садовников за эту прекрасную работу.",
    "es": "Los jardineros plantaron muchos árboles junto a los canales de la ciudad.",
    "ar1": "وضع الطالب الكرسي والمصباح بالغرفة ثم زار الوزير",
    "ar2": "اشترى الرجل مصباحا جديدا وكتب في غرفته عن زير الماء",
    "ko1": "정원에서 나무를 심었습니다",
    "ko2": "우리는 정원을 좋아하고 나무가 많습니다",
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("lemmas") / "workspace")
    workspace.add({"id": name, "text": text} for name, text in TEXTS.items())
    return workspace


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("tree", "en"),
        ("Haus", "de1 de2 de3"),
        ("häuser", "de1 de2 de3"),
        ("Dächer", "de2"),
        ("sein", "de1"),
        ("Jahren", "de2"),
        ("садовник", "ru1 ru2"),
        ("садовникам", "ru1 ru2"),
        ("arbol", "es"),
        ("المصباح", "ar1 ar2"),
        ("للغرفة", "ar1 ar2"),
        ("وزير", "ar1"),
        ("정원", "ko1 ko2"),
    ],
)
def test_each_language_has_its_lemmas_in_one_build(workspace, query, ids):
    assert sorted(workspace.search(query)["id"]) == ids.split()


def test_the_forms_of_a_word_make_one_readable_term(workspace):
    counts = dict(workspace.rank("tfidf", top=0).select("term", "documents").iter_rows())
    assert (counts["haus"], counts["garten"], counts["정원"], counts["árboles"]) == (3, 2, 2, 1)
    assert [count for term, count in counts.items() if term.startswith("садовник")] == [2]


def test_the_words_of_a_phrase_still_agree(built):
    texts = [
        "Вчера мы долго говорили с соседями о железной дороге, и это было интересно.",
        "Рабочие уже третий год трудятся на железной дороге, но конца не видно.",
        "Наш дедушка всю жизнь мечтал о железной дороге, и вот она здесь.",
        "Через наше село скоро пройдёт железная дорога, и все этому рады.",
    ]
    assert "железной дороге" in built(texts).rank("tfidf", top=0)["term"]
