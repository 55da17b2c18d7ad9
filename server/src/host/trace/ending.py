# Given to `python -c`, with the deploy flag and then the script. It keeps the last error that the user's code did not
# raise itself, with the lines that ran after it. That error ended the run if those lines are few, never look at the
# flag, and either catch everything or end in a failure.
import linecache, os, re, runpy, sys

MOST_LINES_AFTER = 12

flag, sys.argv = sys.argv[1].lower(), sys.argv[2:]
flag_word = (re.findall(r"[a-z\d]+", flag) or [flag])[-1]
sys.path[0] = folder = os.path.dirname(os.path.realpath(sys.argv[0]))
caught, lines, failed = None, [], False


def is_own(frame):
    file = frame.f_code.co_filename
    return (file == sys.argv[0] or file.startswith(folder + os.sep)) and "-packages" not in file


def source(frame, line):
    return linecache.getline(frame.f_code.co_filename, line or 0)


def trace(frame, event, arg):
    global caught, lines
    if event == "call" and not is_own(frame):
        return None
    if event == "line" and caught:
        lines.append(source(frame, frame.f_lineno))
        if len(lines) > MOST_LINES_AFTER or flag_word in lines[-1].lower():
            caught = None
    if event == "exception" and issubclass(arg[0], Exception) and arg[2] and not arg[0].__name__.startswith("Stop"):
        last = arg[2]
        while last.tb_next:
            last = last.tb_next
        raised = arg[0] is AssertionError or re.search(r"(^|:)\s*raise\b", source(last.tb_frame, last.tb_lineno))
        caught, lines = (None if raised and is_own(last.tb_frame) else f"{arg[0].__name__}: {arg[1]}"), []
    return trace


sys.settrace(trace)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as end:
    failed = bool(end.code)
    raise
finally:
    sys.settrace(None)
    catches_all = any(re.match(r"\s*except\s*(:|(Base)?Exception\b)", line) for line in lines)
    if caught and (failed or catches_all):
        os.write(2, ("\n@@ " + caught.splitlines()[0][:200] + "\n").encode())
