"""Find sentences that a count or another value has broken, such as "1 tokens" and "1 are kept"."""

import re

# These put a number on something, as in "layer 1 weights", so that the 1 is no count.
NUMBERED = re.compile(
    r"(?:layer|head|position|step|round|token|neuron|expert|dimension|row|pair|sentence|id|bucket"
    r"|\d and) $",
    re.IGNORECASE,
)
ONE = r"(?<!\+ )(?<![\w.,:/#=×−+–(\[-])1"
NOUN = (
    "(?:token|layer|head|step|word|term|part|number|dimension|neuron|expert|label|passage|edit|"
    "byte|character|text|beam|pair|time|round|row|column|key|sentence|example|prediction|position|"
    "weight|parameter|radian|bit|cell|block|piece|other|guess|lane|place|norm|slot|run|vector)"
)
ADJECTIVE = r"(?:(?!(?:of|to|in|and|for|the|by|is|its|if|at|against) )[\w-]+ )"
PLURAL_VERB = r"(?:are|were|have|give|share|come|fit|do)\b"
BROKEN = {
    "a plural after 1": rf"{ONE} {ADJECTIVE}{{0,2}}{NOUN}e?s\b",
    "a plural verb after 1": rf"{ONE} (?:{NOUN} |of [\d,]+ (?:\w+ )?)?{PLURAL_VERB}",
    "all of one": rf"\b(?:[Aa]ll|[Tt]he|[Ii]ts|first|last) {ONE} (?:most|likeliest|largest|{NOUN})",
    "a number in place of a noun": r"\bthe [−-]\d|\bis the \d+\.\d",
    "a range of one": r"(?<![\d.,−])(\d+)(?:–| to )\1(?![\d.,])",
    "a missing value": r"[a-z] None\b|\b(?:nan|inf|undefined|null)\b|\{\w*\}|“”|-0%",
    "a missing word": r"[a-z] [,.](?: |$)|, ,",
}


def faults_in(text):
    """Each fault's kind, and the words around it."""
    for kind, pattern in BROKEN.items():
        for found in re.finditer(pattern, text):
            before = text[max(found.start() - 30, 0) : found.start()]
            if not (found[0][0] == "1" and NUMBERED.search(before)):
                yield f"{kind}: …{before}{text[found.start() : found.end() + 30]}…"
