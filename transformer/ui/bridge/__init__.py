"""What a page calls to show descriptions. assets/js/frame.js lays them out."""

from transformer.ui.bridge.layout import columns, headed, into, open_fold, place, show, side_by_side
from transformer.ui.bridge.source import formula_and_code
