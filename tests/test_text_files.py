import csv
import io
import random

import pytest
import tokenizers

from tests import oracle
from transformer import InputError
from transformer.checkpoints.files import read_json
from transformer.text import own
from transformer.text.files import decode_text, read_bytes
from transformer.text.learning import learn_byte_pairs, needed_for
from transformer.text.pairs import read_pairs
from transformer.training.material import Material, simple_sentences

TEXT = "“Café,” she said – naïve.\nSecond line €5\n"
PAIRS = [
    ("Well, hello; how are you?", "नमस्ते, आप कैसे हैं?"),
    ('She said "no".', "उसने कहा नहीं।"),
    ("=1+1 is a sum", "Es una suma"),
    *((f"I have {count} cats.", f"मेरे पास {count} बिल्लियाँ हैं।") for count in range(30)),
]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_text_reads_the_same_however_it_was_saved(encoding, ending):
    assert decode_text(TEXT.replace("\n", ending).encode(encoding), "a.txt") == TEXT


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (random.Random(0).randbytes(5000), "not a plain text file"),
        (b"%PDF-1.7 and more", "not a plain text file"),
        ("é東京\nüß".encode() + b"\xff", "line 2"),
        (b"too short", "too short"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_learned_from_is_refused_with_the_cause(raw, cause):
    with pytest.raises(InputError, match=f"a.txt.*{cause}"):
        Material.from_bytes(raw, "a.txt", "text")


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_bytes(tmp_path / "none", 10)
    (tmp_path / "big").write_bytes(b"a" * 1_000_001)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read_bytes(tmp_path / "big", 1_000_000)


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("extra", [False, True])
def test_pairs_read_the_same_from_any_table(delimiter, header, extra):
    rows = [["English", "hindi_sentence"]] * header + [list(pair) for pair in PAIRS]
    if extra:
        rows = [[str(number), *row, "checked"] for number, row in enumerate(rows)]
    rows[4:4] = [[], [""] * len(rows[0])]
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, lineterminator="\n").writerows(rows)
    read = read_pairs(table.getvalue(), "a.csv")
    assert read.pairs == PAIRS and ("under a header" in read.how) == header


def test_quotation_marks_in_a_plain_tab_file_belong_to_the_sentence():
    pairs = [('"Go," he said.', '"Ve", dijo.'), *PAIRS]
    assert read_pairs("\n".join(map("\t".join, pairs)), "a.tsv").pairs == pairs


def test_a_row_that_cannot_be_trusted_is_left_out_and_counted():
    text = "one,uno\ntwo,dos\nwell, three,tres\nfour\nfive,cinco\n"
    pairs, how = read_pairs(text, "a.csv")
    assert [source for source, _ in pairs] == ["one", "two", "five"]
    assert "2, the first on line 3" in how
    with pytest.raises(InputError, match="does not hold sentence pairs"):
        read_pairs("just\nsome lines, of\nprose\nhere\n", "a.txt")


def test_a_learned_vocabulary_reads_any_text_and_keeps_hindi_words_whole():
    text = simple_sentences().text[:20_000] + " बिल्लियाँ" * 50
    tokenizer = own.rebuild(own.describe(own.LearnedPieces(learn_byte_pairs([text], 500))))
    assert tokenizer.size <= 500
    assert [len(tokenizer.encode(word)) for word in (" the", " बिल्लियाँ")] == [1, 1]
    assert tokenizer.decode(tokenizer.encode("Seán 東京 🙂\n")) == "Seán 東京 🙂\n"


def test_the_needed_part_of_gpt2s_vocabulary_splits_a_text_as_hugging_face_does():
    text, folder = (
        TEXT + simple_sentences().text[:5000] + " antidisestablishmentarianism",
        oracle.folder("gpt2"),
    )
    ours = own.BorrowedPieces(needed_for(text, read_json(folder / "vocab.json")))
    theirs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).tokens
    assert [ours.vocabulary[token] for token in ours.encode(text)] == theirs and ours.size < 1000
