from transformer.ui.recent import Recent


def test_what_was_used_longest_ago_goes_and_asking_is_not_using():
    recent = Recent(most_bytes=4, most_values=9, size=len)
    recent.put("used", "ab")
    recent.put("asked about", "cd")
    assert recent.get("used") == "ab" and "asked about" in recent
    recent.put("new", "ef")
    assert recent.values() == ["ab", "ef"]
