"""The models that have short names."""

from dataclasses import dataclass
from pathlib import Path

from transformer.checkpoints.sentence_modules import SENTENCE_FILES
from transformer.paths import ASSETS

IMAGE_CLASSIFIER, IMAGE_ENCODER = "image classifier", "image encoder"


@dataclass(frozen=True)
class Source:
    """A model on offer, and where its files are. With no repository or folder, it is seeded."""

    name: str
    title: str
    kind: str = ""
    repository: str | None = None
    revision: str | None = None  # pinned, so that every class sees the same numbers
    download_bytes: int = 0
    folder: Path | None = None
    trained_here: bool = False  # trained by Glassformer, so it needs no task prefix
    mask: str = "[MASK]"  # its mask token, which marks a gap to fill
    base: str = ""  # the short name of the model that it was tuned from
    examples: tuple[str, ...] = ()  # for a model that cannot read just any sentence
    # The ones that its pinned revision has: see downloads/completeness.py.
    optional_files: tuple[str, ...] = ()

    @property
    def is_seeded(self) -> bool:
        return self.repository is None and self.folder is None and not self.trained_here

    @property
    def reads_images(self) -> bool:
        return self.kind in (IMAGE_CLASSIFIER, IMAGE_ENCODER)


_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
_GPT2_FILES = (*_TOKENIZER, "merges.txt", "generation_config.json")
_SMOLLM2_FILES = (*_GPT2_FILES, "special_tokens_map.json")

TUNABLE = "smollm2"  # what the Train page's LoRA task starts from
TOY_TRANSLATOR = "tiny-translator"  # what the Translate page uses if it has no other
SHORT_NAMES = {
    source.name: source
    for source in (
        Source(
            "gpt2",
            "GPT-2",
            "decoder",
            "openai-community/gpt2",
            "607a30d783dfa663caf39e06633721c8d4cfcd7e",
            551_000_000,
            optional_files=_GPT2_FILES,
        ),
        Source(
            "distilgpt2",
            "DistilGPT-2",
            "decoder",
            "distilbert/distilgpt2",
            "2290a62682d06624634c1f46a6ad5be0f47f38aa",
            356_000_000,
            optional_files=_GPT2_FILES,
        ),
        Source(
            "bert",
            "BERT",
            "encoder",
            "google-bert/bert-base-uncased",
            "86b5e0934494bd15c9632b12f734a8a67f723594",
            441_000_000,
            optional_files=_TOKENIZER,
        ),
        Source(
            "t5",
            "T5",
            "encoder-decoder",
            "google-t5/t5-small",
            "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
            243_000_000,
            optional_files=(*_TOKENIZER, "generation_config.json"),
        ),
        Source(
            "smollm2",
            "SmolLM2",
            "decoder",
            "HuggingFaceTB/SmolLM2-135M",
            "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
            272_000_000,
            optional_files=_SMOLLM2_FILES,
        ),
        Source(
            "smollm2-instruct",
            "SmolLM2-Instruct",
            "chat",
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            "12fd25f77366fa6b3b4b768ec3050bf629380bac",
            273_000_000,
            optional_files=_SMOLLM2_FILES,
            base="smollm2",
        ),
        Source(
            "pythia",
            "Pythia",
            "decoder",
            "EleutherAI/pythia-160m",
            "50f5173d932e8e61f858120bcb800b97af589f46",
            378_000_000,
            optional_files=(*_TOKENIZER, "special_tokens_map.json"),
        ),
        Source(
            "minilm",
            "MiniLM",
            "sentence encoder",
            "sentence-transformers/all-MiniLM-L6-v2",
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            92_000_000,
            optional_files=(*_TOKENIZER, "special_tokens_map.json", *SENTENCE_FILES),
        ),
        Source(
            "vit",
            "ViT",
            IMAGE_CLASSIFIER,
            "google/vit-base-patch16-224",
            "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
            347_000_000,
        ),
        Source(
            "dinov2",
            "DINOv2",
            IMAGE_ENCODER,
            "facebook/dinov2-small",
            "ed25f3a31f01632728cabb09d1542f84ab7b0056",
            89_000_000,
        ),
        Source("tiny", "Tiny", "decoder", folder=ASSETS / "tiny", trained_here=True),
        Source(
            TOY_TRANSLATOR,
            "Tiny translator",
            "encoder-decoder",
            folder=ASSETS / TOY_TRANSLATOR,
            trained_here=True,
            examples=(
                "the boy does not find some yellow flowers",
                "the white cows do not need a book",
                "the horse does not need the white house",
            ),
        ),
        Source("random", "Random", "untrained decoder"),
        Source("by-hand", "By-hand", "untrained encoder-decoder"),
    )
}
