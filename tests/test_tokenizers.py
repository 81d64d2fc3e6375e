import random
import shutil

import pytest

from tests import oracle
from transformer import InputError
from transformer.checkpoints.vocabulary import load_tokenizer
from transformer.text.byte_pairs import TiktokenBytePairs
from transformer.text.labels import visible

FAMILIES = ["gpt2", "bert", "t5", "smollm2"]
FRAGMENTS = [
    *[
        "the",
        "cat",
        "Seán",
        "東京",
        "🙂",
        "didn't",
        "I'LL",
        "3.14",
        "2026",
        "naïve",
        "é",
        "हिन्दी",
        "مرحبا",
        "ﬁ",
        "²",
        "$5",
        "a<b",
        "##",
        "▁",
    ],
    *["<|endoftext|>", "[MASK]", "[SEP]", "</s>", "<extra_id_0>", "<|im_start|>"],
    *[
        " ",
        " ",
        " ",
        "  ",
        "\n",
        "\n\n",
        "\t",
        "\r\n",
        "\u00a0",
        "\u200b",
        "\x00",
        "\x1c",
        "\u3000",
    ],
]


def odd_texts(count):
    chance = random.Random(7)
    return ["".join(chance.choices(FRAGMENTS, k=chance.randint(1, 9))) for _ in range(count)]


@pytest.mark.parametrize("name", FAMILIES)
def test_ids_equal_hugging_faces(name):
    for text in odd_texts(600):
        assert oracle.ours(name).tokenizer.encode(text) == oracle.tokenizer(name)(text).input_ids, (
            text
        )


def test_gpt2_is_tokenized_by_tiktoken():
    tokenizer = oracle.ours("gpt2").tokenizer
    assert isinstance(tokenizer, TiktokenBytePairs)
    assert tokenizer.encode("hello, world") == [31373, 11, 995]
    assert tokenizer.size == 50257


@pytest.mark.parametrize("name", ["bert", "smollm2"])
def test_older_folders_without_tokenizer_json(name, tmp_path):
    for file in oracle.folder(name).iterdir():
        if file.suffix != ".safetensors" and file.name != "tokenizer.json":
            shutil.copyfile(file, tmp_path / file.name)
    tokenizer = load_tokenizer(tmp_path)
    for text in odd_texts(100):
        assert tokenizer.encode(text) == oracle.tokenizer(name)(text).input_ids, text


@pytest.mark.parametrize("name", FAMILIES)
def test_build_steps_end_at_the_real_tokens(name):
    tokenizer = oracle.ours(name).tokenizer
    for text in [*odd_texts(100), "unbelievably antidisestablishmentarian aaaaaaa"]:
        for word in tokenizer.words(text):
            assert tokenizer.build_steps(word)[-1].pieces == tokenizer.labels(word.ids), text


def test_merges_follow_the_published_merge_list():
    merges = (oracle.folder("gpt2") / "merges.txt").read_text(encoding="utf-8").splitlines()
    tokenizer = oracle.ours("gpt2").tokenizer
    first, *steps = tokenizer.build_steps(tokenizer.words(" unbelievably")[0])
    assert first.pieces == list(" unbelievably") and len(steps) == 12
    for step in steps:
        line = merges[int(step.note.split()[-1].replace(",", ""))]  # line 0 is a header
        assert line.replace(" ", "").replace("Ġ", " ") == step.pieces[step.changed[0]]


@pytest.mark.parametrize("name", ["gpt2", "smollm2", "random"])
def test_byte_pieces_are_labelled_with_their_character(name):
    labels = oracle.ours(name).trace("Seán 東京 🙂").labels
    assert not {"\ufffd", "Ã", "Ġ"} & set("".join(labels))
    assert all(character in "".join(labels) for character in "á東京🙂")
    assert all(set(label) & set("Seán 東京🙂") for label in labels)
    assert any("東‹1/" in label for label in labels) or "東" in labels


def test_every_vocabulary_entry_has_ink():
    tokenizer = oracle.ours("gpt2").tokenizer
    labels = [visible(tokenizer.label(token)) for token in range(tokenizer.size)]
    assert all(label.strip() == label != "" for label in labels)
    assert visible(" a\n\t\u200b") == "·a↵⇥‹U+200B›"


def test_output_rows_beyond_the_vocabulary_have_labels():
    assert oracle.ours("t5").tokenizer.label(32127) == "‹unused 32127›"


@pytest.mark.parametrize("name", FAMILIES)
def test_as_typed_gives_the_same_tokens_back(name):
    tokenizer = oracle.ours(name).tokenizer
    ids = tokenizer.encode("The unbelievable [MASK] didn't sit. [SEP] Why?")
    assert tokenizer.encode(tokenizer.as_typed(ids)) == ids


def test_half_a_surrogate_pair_is_refused():
    with pytest.raises(InputError, match="Character 2"):
        oracle.ours("random").trace("a\ud83d")
