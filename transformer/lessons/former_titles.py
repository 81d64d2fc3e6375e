"""A lesson points at a picture by how its title begins, so a title that changes is listed here."""

# How it began in an earlier release, and how it begins now.
RENAMED = {
    "Widen": "Up projection, W1",
    "Widen again, unbent": "Second up projection",
    "Narrow": "Down projection, W2",
    "Pattern": "Attention weights",
    "Attention pattern": "Attention weights",
    "Join": "Concatenate",
    "Joining the heads": "Concatenating the heads",
    "Heads joined": "Heads concatenated",
    "Minus the mean, divided by the deviation": "Minus the mean, divided by the standard deviation",
    "Layer norm: deviation": "Layer norm: standard deviation",
    "Deviation": "Standard deviation",
    "Deviation, going into the norm": "Standard deviation, going in",
    "Mean, going into the norm": "Mean, going in",
    "RMS, going into the norm": "RMS, going in",
    "Residual length": "Residual norm",
    "Feed-forward: widen": "Feed-forward: up projection",
    "Feed-forward: narrow": "Feed-forward: down projection",
    "What one step costs, measured on this computer": "What one step costs",
    "The choice after": "Likeliest after",
    "Rotary": "RoPE",
}


def present_titles(beginning: str) -> list[str]:
    """Every way that the title of the picture that was meant may begin today."""
    wanted, found = beginning.lower(), [beginning] if beginning else []
    for old, new in RENAMED.items():
        if wanted and (old.lower().startswith(wanted) or wanted.startswith(old.lower())):
            found.append(new + beginning[len(old) :])
    return found
