"""A visitor's session, and what each page keeps in it between runs."""

from transformer.ui.state.session import SCENE, Session, current, current_scene
from transformer.ui.state.visitor import own_address, visitor_in
