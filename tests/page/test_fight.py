"""A fight, the game, links and alerts, in Chromium."""

from page.browsing import card, expect, hp, open_rule, press, settle


def test_a_fight_from_start_to_end(skirmish, visit):
    page = visit(skirmish)
    names, attacker, target = map(page.locator, ["#cards .name", "[name=attacker]", "[name=target]"])
    press(page, "Start a fight")
    page.get_by_label("How many").fill("2")
    press(page, "Add to the fight")
    expect(names).to_have_text(["Ada", "Bo", "Rat 1", "Rat 2"])
    press(page, "Move up", card(page, "Rat 2"))
    expect(names).to_have_text(["Ada", "Bo", "Rat 2", "Rat 1"])
    open_rule(page, "attack", target="Bo")
    expect(attacker).to_have_value("ada.toml")
    press(page, "Run")
    expect(hp(page, "Bo")).to_have_text("9 / 10")
    page.keyboard.press("n")
    expect(page.locator(".fight p")).to_have_text("Round 1: Bo’s turn")
    expect(attacker).to_have_value("bo.toml")
    expect(target).to_have_value("")
    settle(page)
    press(page, "Leave", card(page, "Rat 2"))
    press(page, "Next turn", how="twice")
    expect(card(page, "Rat 1")).to_have_attribute("aria-current", "true")
    press(page, "Next turn")
    expect(page.locator(".fight p")).to_have_text("Round 2: Ada’s turn")
    press(page, "End the fight")
    press(page, "Clear them away")
    expect(names).to_have_text(["Ada", "Bo"])
    assert skirmish.read("rat.toml") == 'name = "Rat"\nstat_block = true\nmax_hp = 3\n'


def test_the_turn_never_makes_the_actor_a_victim(skirmish, visit):
    skirmish.post("act", do="fight")
    skirmish.post("act", do="copy", name="rat.toml", values={"count": "1"})
    page = visit(skirmish)
    victim = page.locator("[name=victim]")
    open_rule(page, "hurt")
    expect(victim).to_have_value("")
    victim.select_option(label="Rat 1")
    press(page, "Next turn")
    expect(victim).to_have_value("rat_1.toml")
    press(page, "Next turn")
    expect(victim).to_have_value("")
    victim.select_option(label="Rat 1")
    press(page, "Next turn")
    expect(victim).to_have_value("rat_1.toml")
    press(page, "Next turn")
    press(page, "Next turn")
    open_rule(page, "attack", target="Rat 1")
    expect(page.locator("[name=attacker]")).to_have_value("")


def test_the_game_its_deck_and_links_are_shown_and_an_alert_pauses_a_wait(skirmish, visit):
    skirmish.write("bo.toml", 'name = "Ada"\n')
    skirmish.post("act", do="run", name="dusk")
    skirmish.post("act", do="run", name="drowning", values={"victim": "bo.toml"})
    skirmish.post("act", do="run", name="held", values={"victim": "ada.toml", "holder": "bo.toml"})
    page = visit(skirmish)
    game = card(page, "The game")
    expect(card(page, "Ada (ada)")).to_contain_text("held ↔ Ada (bo)")
    expect(card(page, "Ada (bo)")).to_contain_text("Linked with Ada (ada)")
    press(page, "+1 hour")
    expect(page.locator("#question .alert")).to_have_text("Ada goes under.")
    press(page, "Stop here")
    expect(game).to_contain_text("next in 50 minutes")
    press(page, "omens", game, role="link")
    press(page, "Name the card")
    press(page, "The pyre")
    expect(game).to_contain_text("omens 3 left")
    press(page, "doom 1", game)
    expect(page.locator("#sheet [name=doom]")).to_be_focused()
    page.keyboard.type("5\n")
    expect(game.locator("[data-field=doom] b")).to_have_text("5")


def test_a_turn_is_played_by_touch_on_a_phone(skirmish, visit):
    page = visit(skirmish, width=360, has_touch=True, is_mobile=True)
    for name in ["Start a fight", "Rules"]:
        press(page, name, how="tap")
    press(page, "attack", how="tap", role="link")
    page.select_option("[name=target]", label="Bo")
    for name in ["Run", "Next turn", "Party"]:
        press(page, name, how="tap")
    expect(hp(page, "Bo")).to_have_text("9 / 10")
    expect(page.locator(".fight p")).to_have_text("Round 1: Bo’s turn")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_stat_blocks_in_a_folder_below_are_offered_and_nothing_else_there(skirmish):
    for name in ("monsters", "other_game"):
        (skirmish.folder / name).mkdir()
        skirmish.write(f"{name}/bat.toml", 'name = "Bat"\nstat_block = true\n')
    skirmish.write("monsters/settings.toml", 'token = "hunter2"\n')
    skirmish.write("other_game/house.rules", "")
    state = skirmish.post("state")
    assert [it[0] for it in state["stat-blocks"]] == ["rat.toml", "monsters/bat.toml"] and len(state["cards"]) == 2
    skirmish.post("act", do="copy", name="monsters/bat.toml", values={"count": "2"})
    assert 'name = "Bat 2"' in skirmish.read("bat_2.toml")
