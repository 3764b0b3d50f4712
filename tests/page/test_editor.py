"""Writing rules on the page, in Chromium."""

from page.browsing import expect, open_rule, press

PASTE = """(box, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def write(page):
    press(page, "Write rules")
    expect(page.locator("#faults")).to_have_text("No problems.")
    page.keyboard.press("Control+End")
    return page.locator("#text")


def test_a_table_is_changed_with_its_odds_in_sight_then_saved_and_played(table, page):
    open_rule(page, "weather")
    press(page, "Change this table")
    text = page.locator("#text")
    expect(text).to_be_focused()
    text.fill(text.input_value().replace("Clear", "<b>Fog</b>"))
    expect(page.locator("#chart")).to_contain_text("<b>Fog</b>")
    expect(page.locator("#chart")).to_contain_text("the book alone")
    expect(page.locator("#painted .is-string", has_text="<b>Fog</b>")).to_be_visible()
    assert "Fog" not in table.read("house.rules")
    page.get_by_text("More key").click()
    page.fill("#call [name=key]", "1")
    press(page, "Save and roll")
    expect(page.locator(".told")).to_contain_text("<b>Fog</b>")
    assert "<b>Fog</b>" in table.read("house.rules")


def test_each_kind_of_edit_is_one_step_to_undo_and_the_keyboard_can_leave(page):
    text = write(page)
    start = text.input_value()
    page.keyboard.insert_text('rule a(victim:character)\n  say "😀 {victm.hp}"')
    press(page, "Change to victim")
    page.keyboard.press("Control+End")
    page.keyboard.type("\nvictim.sp")
    expect(page.get_by_role("option", name="speed")).to_be_visible()
    typed = start + 'rule a(victim:character)\n  say "😀 {victim.hp}"\n  victim.sp'
    page.keyboard.press("Tab")
    expect(text).to_have_value(typed + "eed")
    page.keyboard.press("Control+z")
    expect(text).to_have_value(typed)
    page.keyboard.press("Control+Shift+z")
    page.keyboard.insert_text("=1")
    typed += "eed=1"
    press(page, "Format")
    expect(page.locator("#painted")).to_contain_text("victim.speed = 1")
    page.keyboard.press("Control+z")
    expect(text).to_have_value(typed)
    text.evaluate(PASTE, "d2 Loot\n1 Rope\n2 A ring")
    expect(page.locator("#remark")).to_contain_text("Imported loot (2 rows)")
    page.keyboard.press("Control+z")
    expect(text).to_have_value(typed)
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(text).not_to_be_focused()


def test_unsaved_text_outlasts_a_reload_and_is_not_laid_over_a_newer_file(table, page):
    text = write(page)
    saved = table.read("house.rules")
    page.keyboard.insert_text("# mine")
    table.write("house.rules", saved + "# theirs")
    page.reload()
    expect(text).to_have_value(saved + "# mine")
    expect(page.locator("#clash")).to_be_visible()
    page.keyboard.press("Control+s")
    expect(page.locator("#both mark")).to_have_text(["# mine", "# theirs"])
    press(page, "Take the file’s")
    expect(text).to_have_value(saved + "# theirs")
    assert table.read("house.rules") == saved + "# theirs"
    page.keyboard.press("Control+z")
    page.clock.install()
    press(page, "Save")
    assert table.read("house.rules") == saved + "# mine"
    expect(page.locator("#notice")).to_contain_text("Saved house.rules.")
    page.clock.fast_forward(4000)
    assert not page.inner_text("#notice")  # It clears itself.
