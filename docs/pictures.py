"""Makes the README's screenshot and animation from a real search: python -m docs.pictures"""

import io
import os
from pathlib import Path
from unittest.mock import patch

from PIL import Image

from benchmarks.harness import finish, fresh_workspace
from benchmarks.waiting import browser

HERE, FRAMES = Path(__file__).parent, 36

with fresh_workspace() as workspace, patch.dict(os.environ, EGAN_HOME=str(workspace.home)):
    run = finish(workspace, workspace.search("Counting", tune=0))
    with browser() as page:
        page.set_viewport_size({"width": 1366, "height": 1250})
        page.goto(f"/run?run={run.id}")
        page.locator(".st-key-dag .annotation-text").last.wait_for()
        page.screenshot(path=HERE / "run.png")
        scrubber, frames = page.get_by_role("slider", name="Epoch"), []
        for i in range(FRAMES + 1):
            scrubber.fill(str(round(float(scrubber.get_attribute("max")) * i / FRAMES)))
            shot = Image.open(io.BytesIO(page.locator(".egan-supernet").screenshot()))
            frames.append(shot.resize((900, 900 * shot.height // shot.width)).quantize(64))
        waits = [160] * FRAMES + [2000]
        frames[0].save(
            HERE / "search.gif", save_all=True, append_images=frames[1:], duration=waits, loop=0
        )
