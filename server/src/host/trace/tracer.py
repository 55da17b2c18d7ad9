"""Loaded as sitecustomize. It tells strace which of the user's lines are running whenever the program writes, starts
another or sends, and costs nothing in between. engine/run/causes/events.ts describes the marks."""

import fcntl
import functools
import os
import re
import signal
import sys

# A test may replace any of these, or the environment, with a mock.
from os import access
from os import open as open_descriptor
from os.path import realpath

FOLDER = os.environ["GATEPROOF_TRACE"]
MARK = os.environ["GATEPROOF_TRACE_MARK"]
OWN = re.compile(os.environ["GATEPROOF_TRACE_OWN"])
FOREIGN = re.compile(os.environ["GATEPROOF_TRACE_FOREIGN"])

MOST_LINES = 9
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
NAMES = fcntl.DN_CREATE | fcntl.DN_DELETE | fcntl.DN_RENAME
CHANGES = {"names": NAMES, "all": NAMES | fcntl.DN_MODIFY | fcntl.DN_ATTRIB}
EVENTS = {"open", "sqlite3.connect", "subprocess.Popen"} | {
    "os." + name
    for name in "remove rename rmdir mkdir chmod chown truncate utime link symlink system posix_spawn fork exec".split()
}


@functools.lru_cache(maxsize=None)
def own_file(name):
    file = realpath(name)
    is_own = not name.startswith("<") and not file.startswith(FOLDER) and OWN.search(file) and not FOREIGN.search(file)
    return file if is_own else None


def mark(scope, frame, subject=""):
    """No fault of ours may reach the script."""
    try:
        lines, test = [], os.environ.get("PYTEST_CURRENT_TEST", "").rsplit(" (", 1)[0]
        case = getattr(sys.modules.get("unittest"), "TestCase", None)
        while frame:
            file = own_file(frame.f_code.co_filename)
            if file and frame.f_lineno:
                lines.append("%d:%s" % (frame.f_lineno, file))
            elif case and not test and frame.f_code.co_name == "run" and isinstance(frame.f_locals.get("self"), case):
                test = frame.f_locals["self"].id()
            frame = frame.f_back
        access("\x1f".join([MARK, scope, subject, test[:300], *lines[:MOST_LINES]]), os.F_OK)
    except Exception:
        pass


def call_in(frame):
    return frame and (id(frame), frame.f_lasti)


def on_audit(event, args):
    if event in EVENTS and (event != "open" or args[2] & WRITING and not isinstance(args[0], int)):
        frame = sys._getframe().f_back
        mark("next", frame)
        watcher.opening = call_in(frame) if event == "open" else None
        if event == "os.mkdir":
            watcher.may_find_more = True


class Watcher:
    """A write to an open file raises no audit event, nor does anything in an extension such as SQLite or libpq. So the
    kernel signals each change in the folders that matter, and Python runs the handler before it leaves that line."""

    def __init__(self):
        with open(FOLDER + "/folders", "rb") as listed:
            self.folders = [entry.split(":", 1) for entry in os.fsdecode(listed.read()).split("\0")]
        signal.signal(signal.SIGURG, self.on_signal)
        signal.siginterrupt(signal.SIGURG, False)
        self.start()

    def start(self):
        self.absent, self.opening = self.folders, None
        self.watch_new_folders()

    def watch_new_folders(self):
        folders, self.absent, self.may_find_more = self.absent, [], False
        for changes, folder in folders:
            try:
                descriptor = open_descriptor(folder, os.O_RDONLY | os.O_DIRECTORY)
                fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(descriptor, fcntl.F_NOTIFY, CHANGES[changes] | fcntl.DN_MULTISHOT)
                mark("watch", None, folder)
            except FileNotFoundError:
                self.absent.append((changes, folder))
            except OSError:
                pass

    def on_signal(self, number, frame):
        # An `open` has its mark already, and each mark stops the program twice. It may be setting up its codec by now.
        opening, self.opening = self.opening, None
        if opening is None or opening not in (call_in(frame), call_in(frame and frame.f_back)):
            mark("last", frame)
        if self.may_find_more:
            self.watch_new_folders()


def mark_sends():
    """An event loop or another thread has moved on by the time that its request is held."""
    import socket

    def wrap(owner, name):
        original = getattr(owner, name)

        @functools.wraps(original)
        def marked(*args, **named):
            mark("next", sys._getframe().f_back)
            return original(*args, **named)

        setattr(owner, name, marked)

    for name in ("send", "sendall", "sendmsg"):
        wrap(socket.socket, name)
    try:
        import ssl
    except ImportError:
        return
    for name in ("send", "write"):
        wrap(ssl.SSLSocket, name)


def load_the_module_that_this_one_hides():
    this = sys.modules.pop("sitecustomize")
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    try:
        import sitecustomize
    except ImportError:
        sys.modules["sitecustomize"] = this


load_the_module_that_this_one_hides()
if os.environ.get("GATEPROOF_TRACE_SENDS"):
    mark_sends()
watcher = Watcher()
os.register_at_fork(after_in_child=watcher.start)
sys.addaudithook(on_audit)
