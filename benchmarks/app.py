"""Times an exported app from its opening to its first roll, in fresh Chromium profiles.

Run it with the Python that runs the tests, after `npm ci` in tests/page/runtime.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
ROLLS = {"coriolis": ("fall", {"height": "8"}), "gurps": ("hit", {"damage": "2d6"})}
TIMES = 7
# It runs in the page, so that the driver's own delays don't count.
HANDS = """
const when = (selector) => new Promise((resolve) => new MutationObserver((_, it) => {
  if (document.querySelector(selector)) it.disconnect(), resolve(performance.now());
}).observe(document, { childList: true, subtree: true }));
window.times = (async () => {
  const shown = await when("#index a");
  location.hash = "%s";
  await when("#call");
  await new Promise((resolve) => setTimeout(resolve));
  const form = document.querySelector("#call");
  form.elements.victim.selectedIndex = 1;
  for (const [name, value] of Object.entries(%s)) form.elements[name].value = value;
  form.requestSubmit();
  return [shown, await when(".told, #question form")];
})();
"""


def opened(driver, file: Path, book: str) -> list[float]:
    with driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        page = browser.new_page()
        page.add_init_script(HANDS % ROLLS[book])
        time.sleep(1.5)  # The browser itself is still starting.
        page.goto(file.as_uri())
        return [it / 1000 for it in page.evaluate("times")]


def main() -> None:
    print("| book | readable | first roll: median | best to worst |\n| --- | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        for book in ROLLS:
            file, runtime = Path(scratch, f"{book}.html"), ROOT / "tests/page/runtime/node_modules/pyodide"
            words = ["export", book, "--to", "app", "-o", file, "--party", ROOT / "examples" / book]
            command = [sys.executable, "-c", "from houserule.cli import main; main()", *words, "--runtime", runtime]
            subprocess.run(command, check=True, capture_output=True)
            shown, rolled = zip(*(opened(driver, file, book) for _ in range(TIMES)), strict=True)
            figures = f"{statistics.median(rolled):.1f} s | {min(rolled):.1f} to {max(rolled):.1f} s"
            print(f"| `{book}` | {statistics.median(shown):.1f} s | {figures} |", flush=True)


if __name__ == "__main__":
    main()
