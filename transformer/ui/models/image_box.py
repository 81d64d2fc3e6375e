"""What stands in the place of the prompt's text for a model that reads images."""

import base64

from transformer.experiments import IMAGES, own_images
from transformer.images.limits import FORMAT_NAMES, MAX_BYTES, TOO_MANY_BYTES
from transformer.images.photographs import PHOTOGRAPHS
from transformer.scene.images import PromptImage, name_as_read, photograph
from transformer.ui.session import Session
from transformer.views.components import Description


def described(image: PromptImage) -> Description:
    thumbnail = f"data:image/jpeg;base64,{base64.b64encode(image.thumbnail).decode()}"
    return {"name": image.name, "title": image.title, "credit": image.credit, "source": thumbnail}


def image_box(session: Session) -> Description:
    """The browser adds the visitor's other pictures, as it is the one that keeps them."""
    chosen = own_images.find(session.visitor, session.choices.image)
    return {
        "photographs": [described(photograph(name)) for name in PHOTOGRAPHS],
        "chosen": name_as_read(session.choices.image),
        "own": described(chosen) if chosen and chosen.is_own else None,
        "is_missing": chosen is None,
        "address": session.own_address(IMAGES),
        "formats": FORMAT_NAMES,
        "max_bytes": MAX_BYTES,
        "too_large": TOO_MANY_BYTES,
    }
