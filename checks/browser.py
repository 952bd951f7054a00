"""Drives a headless Chromium or Firefox through WebDriver BiDi, which both speak."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect

BROWSERS = ("chromium", "firefox")
KEYS = {"End": "\ue010", "Home": "\ue011", "Left": "\ue012", "Backspace": "\ue003", "Control": "\ue009"}
PATIENCE = 60


class Browser:
    """One tab. `events` gathers what the page logged and fetched since it was opened."""

    def __init__(
        self, name: str, socket: ClientConnection, capabilities: dict[str, Any], downloads: Path
    ) -> None:
        self.name, self.socket, self.downloads = name, socket, downloads
        self.calls = 0
        self.events: list[dict[str, Any]] = []
        self.call("session.new", capabilities={"alwaysMatch": capabilities})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call(
            "session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self.tab]
        )
        behaviour = {"type": "allowed", "destinationFolder": str(downloads)}
        self.call("browser.setDownloadBehavior", downloadBehavior=behaviour)

    def call(self, method: str, **params: object) -> Any:
        self.calls += 1
        self.socket.send(json.dumps({"id": self.calls, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(PATIENCE))).get("id") != self.calls:
            self.events.append(reply)
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    def in_tab(self, method: str, **params: object) -> Any:
        return self.call(f"browsingContext.{method}", context=self.tab, **params)

    def open(self, path: Path, width: int = 1440, height: int = 900) -> None:
        self.in_tab("navigate", url="about:blank", wait="complete")
        self.in_tab("setViewport", viewport={"width": width, "height": height})
        self.events.clear()
        self.in_tab("navigate", url=path.resolve().as_uri(), wait="complete")

    def leave_and_return(self, elsewhere: Path) -> None:
        self.in_tab("navigate", url=elsewhere.resolve().as_uri(), wait="complete")
        self.in_tab("traverseHistory", delta=-1)
        time.sleep(1)

    def value(self, script: str) -> Any:
        """Of an expression in JavaScript, in which `all(selector)` lists elements."""
        expression = f"(all => JSON.stringify(({script}) ?? null))(s => [...document.querySelectorAll(s)])"
        reply = self.call(
            "script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=False
        )
        if reply["type"] == "exception":
            raise RuntimeError(f"{script}: {reply['exceptionDetails']['text']}")
        return json.loads(reply["result"]["value"])

    def texts(self, selector: str) -> list[str]:
        return list(self.value(f"all({selector!r}).map(e => e.textContent)"))

    def seen(self, selector: str) -> list[str]:
        """The same for the elements that are displayed."""
        # `checkVisibility` overlooks a hidden group of shapes.
        return list(
            self.value(f"""all({selector!r}).filter(function isSeen(e) {{
            const style = e && getComputedStyle(e);
            return !e || style.display != "none" && style.visibility == "visible" && isSeen(e.parentElement);
        }}).map(e => (e.innerText ?? e.textContent).trim())""")
        )

    def act(self, kind: str, *actions: dict[str, Any], **more: object) -> None:
        source = {"type": kind, "id": f"{kind}{more}", "actions": actions, **more}
        self.call("input.performActions", context=self.tab, actions=[source])

    def drag(self, *points: tuple[float, float], pointer: str = "mouse") -> None:
        first, *rest = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.act("pointer", first, down, *rest, up, parameters={"pointerType": pointer})

    def centre(self, selector: str) -> tuple[float, float]:
        x, y = self.value(f"""(found => {{
            found.scrollIntoView({{block: "nearest"}});
            const box = found.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})(all({selector!r})[0])""")
        return x, y

    def click(self, selector: str) -> None:
        self.drag(self.centre(selector))

    def press(self, *keys: str) -> None:
        strokes = (
            {"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")
        )
        self.act("key", *strokes)

    @contextmanager
    def holding_control(self) -> Iterator[None]:
        self.act("key", {"type": "keyDown", "value": KEYS["Control"]})
        yield
        self.act("key", {"type": "keyUp", "value": KEYS["Control"]})

    def wait_for(self, condition: str) -> None:
        for _ in range(10 * PATIENCE):
            if self.value(condition):
                return
            time.sleep(0.1)
        raise RuntimeError(f"never true: {condition}")

    def paste(self) -> None:
        with self.holding_control():
            self.press("v")

    def zoom_with_wheel(self, x: float, y: float) -> None:
        with self.holding_control():
            self.act("wheel", {"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": -100})
        time.sleep(0.3)

    def download(self, button: str, suffix: str) -> bytes:
        self.click(button)
        for _ in range(10 * PATIENCE):
            time.sleep(0.1)
            files = list(self.downloads.iterdir())
            if [file.suffix for file in files] == [suffix] and (content := files[0].read_bytes()):
                files[0].unlink()
                return content
        raise RuntimeError(f"{button} saved no {suffix} file")

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.in_tab("captureScreenshot")["data"]))

    def print_to(self, path: Path) -> None:
        """On A4, without shrinking what is too wide."""
        reply = self.in_tab("print", page={"width": 21, "height": 29.7}, shrinkToFit=False)
        path.write_bytes(base64.b64decode(reply["data"]))


def program(*names: str) -> str:
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        raise SystemExit(f"{names[0]} is not installed; install it, or put it on the path")
    return found


@contextmanager
def launch(name: str, folder: Path) -> Iterator[Browser]:
    """Starts the browser with its profile in this new folder. It listens on a free local port."""
    profile, downloads, log = folder / "profile", folder / "downloads", folder / "log"
    profile.mkdir(parents=True)
    downloads.mkdir()
    capabilities = {}
    if name == "firefox":
        command = [program("firefox", "firefox-esr"), "--headless", "--profile", str(profile)]
        command += ["--remote-debugging-port", "0"]
    else:
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            f"--user-data-dir={profile}",
            "--no-first-run",
        ]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        # Chromium's sandbox refuses to start as root, as in most containers.
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        capabilities = {"goog:chromeOptions": {"binary": program("chromium"), "args": flags}}
        command = [program("chromedriver"), "--port=0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            for _ in range(10 * PATIENCE):
                time.sleep(0.1)
                if port := re.search(
                    r"(?:listening on ws://.*:|successfully on port )(\d+)", log.read_text()
                ):
                    break
            else:
                raise RuntimeError(f"{name} did not start: {log.read_text()}")
            with connect(f"ws://127.0.0.1:{port[1]}/session", max_size=None, proxy=None) as socket:
                browser = Browser(name, socket, capabilities, downloads)
                try:
                    yield browser
                finally:
                    browser.call("session.end")
        finally:
            process.terminate()
