"""Drives the Compare tab inside TensorBoard's page."""

import base64
import csv
import io
import re
from pathlib import Path

import numpy as np
from harness import wait_for
from PIL import Image
from playwright.sync_api import expect

TAB = "projector_compare"
FRAME = f"iframe[src*={TAB}]"
NEXT_FRAME = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"

expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, page, tensorboard_frame=None):
        self.page = page
        self.frame = (tensorboard_frame or page).wait_for_selector(FRAME).content_frame()
        self.views = self.frame.locator("compare-view:visible")

    def open(self, run, **state):
        """Load the tab afresh. TensorBoard's own page stays, since it takes seconds."""
        address = f"#{TAB}" + "".join(f"&compare.{key}={value}" for key, value in {"run": run, **state}.items())
        self.frame.goto("about:blank")
        self.page.evaluate("address => history.replaceState(history.state, '', address)", address)
        self.page.mouse.move(0, 0)
        self.frame.goto(f"{self.page.url.partition('#')[0]}data/plugin_entry.html?name={TAB}")
        return self.ready()

    def ready(self):
        expect(self.frame.locator("main")).to_have_attribute("aria-busy", "false")
        expect(self.frame.locator("figure:not([hidden]) [aria-busy=true]")).to_have_count(0)
        return self

    def control(self, label):
        return self.frame.get_by_label(label, exact=True)

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def choose(self, label, option):
        self.control(label).select_option(label=option)
        self.ready()

    def view(self, name):
        return View(self.page, self.frame.get_by_role("application", name=name, exact=True))

    def items(self, group):
        return self.frame.get_by_role("group", name=group, exact=True).locator("button")

    def rows(self, group, marked=""):
        """The rows of the points in a group of tiles or lines."""
        return self.items(group).evaluate_all(
            "(items, marked) => items.filter(item => item.matches('*' + marked)).map(item => +item.value)", marked
        )

    def inspected(self, row):
        """The inspector's metadata, once it shows this row."""
        facts = self.frame.locator(".inspector dl")
        expect(facts.locator("dt:text-is('row') + dd")).to_have_text(str(row))
        return dict(zip(*(facts.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))

    def legend(self):
        """Each entry's count and colour, by its name."""
        entries = self.items("Legend").evaluate_all(
            "entries => entries.map(({ children: [swatch, name, count] }) =>"
            " [name.textContent, count.textContent, swatch.style.color])"
        )
        return {name: (int(count), np.array(re.findall(r"\d+", color), int)) for name, count, color in entries}

    def download(self):
        self.frame.get_by_role("tab", name="Selection").click()
        with self.page.expect_download() as download:
            self.button("Download CSV").click()
        with Path(download.value.path()).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


class View:
    def __init__(self, page, element):
        self.page = page
        self.element = element

    def pixels(self):
        """Where each point is, in CSS pixels from the view's corner."""
        every = "view => Array.from(view.scene.rows, (_, point) => view.pixelOf(point))"
        return np.array(self.element.evaluate(every), float)

    def picture(self):
        return canvas_picture(self.element.locator("canvas"))

    def colors_at(self, pixels):
        return self.picture()[pixels[:, 1].astype(int), pixels[:, 0].astype(int)]

    def annotations(self):
        self.element.evaluate(NEXT_FRAME)
        return self.element.evaluate("view => view.annotations")

    def move_to(self, pixel):
        box = self.element.bounding_box()
        self.page.mouse.move(box["x"] + pixel[0], box["y"] + pixel[1])

    def click(self, pixel):
        self.move_to(pixel)
        self.page.mouse.down()
        self.page.mouse.up()

    def drag(self, pixels):
        self.move_to(pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.move_to(pixel)
        self.page.mouse.up()
        self.page.mouse.move(0, 0)

    def lasso(self, corners):
        self.page.keyboard.down("Shift")
        self.drag(corners)
        self.page.keyboard.up("Shift")

    def zoom(self, pixel, wheel):
        before = self.element.evaluate("view => view.frame.zoom")
        self.move_to(pixel)
        self.page.mouse.wheel(0, -wheel)
        eventually(lambda: self.element.evaluate("view => view.frame.zoom") != before)
        self.page.mouse.move(0, 0)


def canvas_picture(canvas):
    canvas.evaluate(NEXT_FRAME)
    encoded = canvas.evaluate("canvas => canvas.toDataURL()")
    return decoded_picture(encoded)


def decoded_picture(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB"), int)


def eventually(condition):
    wait_for(condition, "the page to catch up", seconds=30)


def gaps(pixels):
    """Each point's distance from the nearest other."""
    distances = np.linalg.norm(pixels[:, None] - pixels, axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances.min(axis=1)


def likeness(first, second):
    return np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]
