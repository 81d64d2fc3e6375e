"""The editor's drafts, and formulas and links."""

import json
import random
from dataclasses import asdict, replace

import pytest

from tests.support.lessons import APP, SAMPLE, read, set_up_by
from transformer.errors import InputError
from transformer.lessons.expressions import Measure, Name
from transformer.lessons.markup import Formula, Link
from transformer.lessons.measures import MEASURES
from transformer.lessons.sentences import Emphasis, Term
from transformer.lessons.writing import Draft, DraftStep, draft_from, draft_of, text_of
from transformer.ui.lessons.editor import DEFAULTS
from transformer.ui.lessons.store import LESSONS, LessonStore


def meaning(step):
    words = [each and each.sentence for each in (step.say, step.ask, step.invite)]
    looking = step.point, step.blurs_the_rest, step.trains, [claim for claim, _ in step.claims]
    return step.title, set_up_by(step), words, step.options, looking


@pytest.mark.parametrize("name", LESSONS.bundled)
def test_a_lesson_that_goes_through_the_editor_is_the_same_lesson(name):
    lesson = LESSONS.bundled[name]
    sent = json.loads(json.dumps(asdict(draft_of(lesson))))
    again = read(text_of(draft_from(sent, APP.title_of), DEFAULTS))
    assert [*map(meaning, again.steps)] == [*map(meaning, lesson.steps)]
    assert (again.review, again.terms) == (lesson.review, lesson.terms)
    assert lesson.source.startswith("format: 3\n") and again.source.startswith("format: 3\n")
    assert [each[:2] for each in again.named.values()] == [e[:2] for e in lesson.named.values()]


def test_steps_keep_their_views_in_any_order():
    drafted = [step for lesson in LESSONS.bundled.values() for step in draft_of(lesson).steps]
    bare = [DraftStep("S", step.page, step.settings, say="Look.") for step in drafted]
    odd = (" two\nlines ", '"quoted"', "", "a\xa0b  c\u2028", "step: no", "# hash", "back\\slash")
    bare += [DraftStep("S", "tokens", {"model": "tiny", "text": text}, say="A") for text in odd]
    random.Random(0).shuffle(bare)
    for start in range(0, len(bare), 30):
        some = bare[start : start + 30]
        lesson = read(text_of(Draft("T", steps=some), DEFAULTS))
        assert [*map(set_up_by, lesson.steps)] == [*map(set_up_by, some)]


def said(words, version=3):
    text = f"format: {version}\ntitle: T\nmodel: tiny\nstep: S\npage: tokens\nsay: {words}"
    return [part for part in read(text).steps[0].say.sentence if part]


def test_formulas_and_links_are_typeset_and_prices_are_text():
    formula, _, link, _, bare, stop = said(
        r"$\sqrt{d_k}$ in [the paper](https://example.org/a_(b)) or http://example.org/x."
    )
    assert formula.mathml[2][2][0] == "msqrt" and isinstance(formula, Formula)
    assert link == Link("the paper", "https://example.org/a_(b)")
    assert (bare.url, stop) == ("http://example.org/x", ".")
    for text in ("$3 or $5", "from $3-$5", "[a](javascript:alert(1))"):
        assert "".join(said(text)) == text
    assert said("$$x$$ [a](example.org/b)")[::2] == [
        said("$x$")[0],
        Link("a", "https://example.org/b"),
    ]
    assert "".join(said(r"\$x\$")) == "$x$"
    assert said("$x$", version=2) == said("$x$")
    assert said("$x$ [a](https://example.org)", version=1) == ["$x$ [a](https://example.org)"]
    assert "href" not in str(said(r"$\href{https://example.org}{x}$")[0].mathml)


def test_stars_define_a_term_and_stress_any_other_words():
    assert said("*very* *queries*") == [Emphasis("very"), " ", Term("queries", "query", True)]


def test_the_bundled_lessons_star_only_terms():
    for lesson in LESSONS.bundled.values():
        words = [
            each for step in lesson.steps for each in (step.say, step.ask, step.invite) if each
        ]
        assert Emphasis not in {type(part) for each in words for part in each.sentence}, lesson.file


@pytest.mark.parametrize(
    ("tex", "fault"),
    [
        (r"\frac{a", "no partner"),
        ("x^", "not complete"),
        (r"\sofmax", "sofmax"),
        (r"\def\a{\a}", "define"),
    ],
)
def test_a_faulty_formula_is_named_with_its_line(tex, fault):
    with pytest.raises(InputError, match=f"line 6: .*{fault}"):
        said(f"${tex}$")
    with pytest.raises(InputError, match=f"line 25: .*{fault}"):
        read(SAMPLE.replace("Because.", f"${tex}$"))


def test_saved_lessons_outlast_the_server_and_none_is_lost(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    first, second = read(), read(SAMPLE.replace("Café", "Second"))
    assert LessonStore().save(replace(first, file="../Tokens.txt")) == "tokens-2"
    (store := LessonStore()).open_saved()
    assert store.find("anyone", "tokens-2").source == SAMPLE
    assert store.unused_file("Tokens", "anyone") == "tokens-2.txt"
    assert store.save(replace(second, file="tokens.txt")) == "tokens-2"
    store.withdraw("tokens-2")
    store.open_saved()
    assert not store.saved
    kept = [file.read_text(encoding="utf-8") for file in sorted(tmp_path.rglob("*.txt"))]
    assert kept == [first.source, second.source]


@pytest.mark.parametrize("name", MEASURES)
def test_a_lessons_own_name_outlasts_a_new_measure_of_that_name(name):
    opening = "format: 2\ntitle: T\nmodel: tiny\nstep: S\npage: tokens\n"
    lesson = read(f"{opening}let: {name} = 7\nsay: Look.\nclaim: {name} != likeliest(1)")
    ((claim, _),) = lesson.steps[0].claims
    assert (claim.left, claim.right) == (Name(name), Measure("likeliest", (1,)))
