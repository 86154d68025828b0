#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The host's side of record --remote: -o's rules, and boards that are broken or lie."""

import os
import pickle
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

from command import peemu, run, summary
from files import HERE, read, write
from frames import (ACK, BINARY, DATA, EXIT, FILE, MISSING, RECORDING, STDIN, STDOUT, TOO_LARGE,
                    binary, frame, program, stream, whole_run)
from recfile import OBJECT, Recording
from rig import wait_for
from tap import main, same

HELLO = run("agent", stdin=subprocess.DEVNULL).stdout
ID = bytes(range(20))
CACHE = Path("cache/peemu/binaries")


def environment(transport, **more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PEEMU_")}
    return {**kept, "PEEMU_RSH": str(transport), "XDG_CACHE_HOME": os.path.abspath("cache"), **more}


def mocked(*answers, hello=HELLO, status=0, **more):
    write("answers", pickle.dumps([hello, *answers]))
    return peemu("record", "--remote", "board", "-o", "run.rec", status=status,
                 env=environment(HERE / "mock.py", **more))[1]


def here(**more):
    """This machine plays the board, with the real agent."""
    write("./shell", '#!/bin/sh\necho "$@" >called\nprintf "Welcome\\nno newline"\nexec "$2"\n')
    return environment("sh './shell'", TMPDIR=os.getcwd(), **more)


def record(*args, status=0, **how):
    return run("record", "--remote", "me@board", *args, status=status,
               **{"env": here(), "stdin": subprocess.DEVNULL, **how})


def test_peemu_rsh_gets_the_board_and_sh_and_a_banner_does_no_harm():
    same(record("-o", "run.rec", "--", "echo", "hello").stdout, b"hello\n")
    same(read("called"), b"me@board sh\n")
    same(os.stat("run.rec").st_mode & 0o777, 0o600)


def test_what_is_refused_is_refused_before_the_login():
    write("job.sh", "#!/bin/sh\n")
    write("input", "data")
    write("runs/old.rec", "")
    for status, words, *args in [
            (2, "is a program", "-o", "job.sh"),
            (2, "overwrite the input", "-o", "input", "--", "sh", "-c", "wc <input"),
            (2, "name the recording", "--", "true"),
            (2, "from 50us", "-I", "1us", "-o", "run.rec"),
            (2, "needs a run that ends", "-r", "2", "-o", "new"),
            (1, "holds old.rec", "-r", "2", "-o", "runs", "--", "true"),
            (1, "cannot create", "-o", "no/folder"),
            (2, "[USER@]HOST", "--remote=-oProxyCommand=false", "-o", "run.rec"),
            (2, "[USER@]HOST", "--remote", "", "-o", "run.rec")]:
        err = record(*args, status=status).stderr.decode()
        assert words in err and not os.path.exists("called"), (words, err)
    assert b"6 s to 24 h" in record("-o", "run.rec", status=2, env=here(PEEMU_TIMEOUT="1")).stderr
    same(sorted(os.listdir()), ["input", "job.sh", "runs", "shell"])


def test_a_failed_run_pushes_out_no_good_one():
    for command, status in ("true", 0), ("false", 1), ("false", 1):
        record("-o", "run.rec", "--", command, status=status)
    same(summary("run.rec.old")["exit_status"], 0)
    same(summary("run.rec.failed-1.old")["exit_status"], 1)


def test_repeated_runs_share_the_input_and_stop_at_a_failure():
    done = record("-r", "4", "-o", "runs", "--", "sh", "-c", "read -r n; exit $n", status=5,
                  stdin=None, input=b"0\n5\n0\n")
    assert b"stopped after run 2 of 4" in done.stderr, done.stderr
    same(sorted(os.listdir("runs")), ["run-1.rec", "run-2.rec"])
    record("-r", "2", "-o", "none", "--", "misspelt", status=127)
    assert not os.path.exists("none")


def test_the_recording_can_go_to_a_pipe():
    done = record("-o", "-", "--", "echo", "hello")
    assert b"hello\n" in done.stderr
    same(summary(write("run.rec", done.stdout))["exit_status"], 0)


def test_a_full_disk_is_an_error():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    write("run.rec", "earlier")
    env = here()
    write("shell", 'ulimit -f unlimited; exec "$2"')
    done = run("record", "--remote", "board", "-o", "run.rec", "--", "true", status=1, env=env,
               stdin=subprocess.DEVNULL, preexec_fn=limit)
    assert b"cannot write run.rec: File too large; nothing was replaced" in done.stderr, done.stderr
    same(read("run.rec"), b"earlier")
    with open("/dev/full", "wb") as full:
        assert b"command's output: No space" in record("-o", "run.rec", "--", "echo", stdout=full, status=1).stderr


def test_output_that_nobody_reads_holds_up_only_the_command():
    """It waits for longer than the link may be silent. Then the pipe closes, as after head."""
    child = subprocess.Popen(["peemu", "record", "--remote", "board", "-o", "run.rec", "--", "yes"],
                             env=here(PEEMU_TIMEOUT="6"), stdin=subprocess.DEVNULL,
                             stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    time.sleep(8)
    assert child.stdout.read(8 << 20) == b"y\n" * (4 << 20)
    child.stdout.close()
    same(child.wait(), 128 + 13)


def test_both_ends_give_up_on_a_silent_link():
    """The relays stop, so neither end sees the other's end of file."""
    env = here(PEEMU_TIMEOUT="6")
    write("shell", """relay() { sh -c 'echo $$ >>relays; exec cat'; }; relay | "$2" 2>&- | relay""")
    script = "trap 'echo >ended; exit' TERM; sleep 100 & echo ready; wait"
    child = subprocess.Popen(["peemu", "record", "--remote", "board", "-o", "run.rec", "--", "sh", "-c", script],
                             env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=open("err", "w"))
    same(child.stdout.readline(), b"ready\n")
    relays = [int(pid) for pid in read("relays").split()]
    try:
        for pid in relays:
            os.kill(pid, signal.SIGSTOP)
        same(child.wait(60), 1)
        wait_for(Path("ended").exists)
    finally:
        for pid in relays:
            os.kill(pid, signal.SIGKILL)
    assert b"silent for 6 s" in read("err"), read("err")
    same(summary("run.rec")["complete"], False)


def test_a_board_out_of_reach_replaces_nothing():
    write("run.rec", "earlier")
    err = record("-o", "run.rec", status=1, env=environment("false")).stderr
    assert b"cannot reach me@board; check that 'false me@board sh'" in err, err
    same(read("run.rec"), b"earlier")


def test_it_says_how_to_get_the_static_program():
    write("static/armhf/peemu", b"peemu-agent 0.0.1 0\0")
    for machine, words in [("aarch64", "no static/arm64/peemu to send; run 'make static'"),
                           ("armv6l", "no static/armv6/peemu to send"),
                           ("armv7l", "static/armhf/peemu is not of this version"),
                           ("../armhf\x1b", "no static one for its machine, '../armhf\\x1b'")]:
        err = mocked(hello=f"peemu-machine {machine}\n".encode(), status=1, PEEMU_STATIC="static")
        assert words in err, err


def test_a_broken_protocol_replaces_nothing():
    write("run.rec", "earlier")
    for answer in [stream(RECORDING, b"#!/bin/sh\necho hello\n"),
                   struct.pack("<2HIQ", DATA, STDOUT, 2**32 - 1, 0),
                   frame(DATA, 60000), frame(DATA, STDIN), frame(DATA, BINARY, b"x"),
                   frame(ACK, STDIN, value=1), frame(EXIT, value=256), frame(FILE), frame(99)]:
        err = mocked(answer, status=1)
        assert "not peemu's protocol" in err and "nothing was replaced" in err, (answer, err)
    for hello in HELLO.replace(b"\n", b"\r\n"), b"x" * 70000, b"\n" * 20000:
        assert "not peemu's protocol" in mocked(hello=hello, status=1)
    assert "did not finish" in mocked(frame(EXIT), status=1)
    same((read("run.rec"), list(Path().glob("*.old")), list(Path().glob(".peemu*"))), (b"earlier", [], []))


def test_each_build_is_asked_for_once_however_the_bytes_are_cut():
    objects = [("/a (deleted)", ID), ("/copy/of/a", ID), ("[vdso]", b"\1"), ("/b", b""), ("/b", b""),
               ("/c (deleted)", b""), ("/" + "x" * 5000, b"\2")]
    for piece in 1, 7, 60000:
        err = mocked(whole_run(*objects, piece=piece), *[frame(FILE, MISSING)] * 2)
        same(read("asked"), b"/a\0/b\0")
        same(read("run.rec"), read("sent"))
        assert "cannot fetch /b: it has changed, is gone" in err, err


def test_a_link_that_drops_at_any_byte_keeps_what_came():
    sent = whole_run(("/a", ID), piece=8)
    for size in range(24, len(sent), 40):
        Path("run.rec").unlink(missing_ok=True)
        err = mocked(sent[:size], None, status=1)
        came = read("sent")[:size // 24 * 8]
        assert "lost the link" in err, err
        same(read("run.rec") if os.path.exists("run.rec") else None, came if len(came) >= 16 else None)


def test_a_build_id_of_impossible_size_is_not_asked_for():
    recording = Recording(version=2)
    recording.part(OBJECT, struct.pack("<2I4Q2I64s", 1, 0, 0, 0, 0, 0, 5000, 0, b"") + b"/a\0")
    recording.part(OBJECT, struct.pack("<2I4Q2I64s", 1, 0, 0, 0, 0, 0, 0, 0, b"") + b"/no-nul!")
    assert "fetch" not in mocked(stream(RECORDING, read(recording.save("sent"))) + frame(EXIT))


def test_a_path_names_no_file_on_the_host():
    path = "/../../../escaped\x1b[2J"
    mocked(whole_run((path, ID)), binary(program(ID)), frame(FILE, MISSING))
    same([str(file) for file in Path("cache").rglob("*") if file.is_file()], [f"{CACHE}/{ID.hex()}"])
    err = mocked(whole_run((path, b"\1")), frame(FILE, TOO_LARGE))
    assert "escaped\\x1b[2J: it is too large" in err, err


def test_only_the_right_file_enters_the_cache():
    good = program(ID)
    for answer, words in [(binary(program(ID[::-1])), "sent another file"),
                          (binary(b"no ELF file"), "sent another file"),
                          (binary(good[:-100], len(good)), "sent another file"),
                          (binary(good + b"more", len(good)), "not peemu's protocol"),
                          (binary(good, 2**40), "not peemu's protocol"),
                          (binary(good)[:-100], "lost the link")]:
        err = mocked(whole_run(("/a", ID)), answer, *[None] * (words == "lost the link"))
        assert words in err and "--sysroot" in err, (words, err)
        same(os.listdir(CACHE), [])


def test_an_unstripped_copy_replaces_a_stripped_one_and_then_stays():
    stripped, whole = program(ID, "-s"), program(ID, "-g")
    mocked(whole_run(("/a", ID)), binary(stripped), frame(FILE, MISSING))
    mocked(whole_run(("/a", ID)), binary(whole))
    assert "fetch" not in mocked(whole_run(("/a", ID)))
    assert read(CACHE / ID.hex()) == whole


def test_the_number_of_binaries_has_a_limit():
    err = mocked(whole_run(*((f"/{n}", b"") for n in range(5000))), *[frame(FILE, MISSING)] * 4096)
    assert "there are more than 4096" in err and "cannot fetch 4091 more" in err, err
    assert len(err.splitlines()) < 10, err


def test_the_cache_is_made_private_and_a_recording_does_without_it():
    CACHE.mkdir(parents=True)
    CACHE.chmod(0o777)
    mocked(whole_run(("/a", ID)), frame(FILE, MISSING))
    same(CACHE.stat().st_mode & 0o777, 0o700)
    err = mocked(whole_run(("/a", ID)), XDG_CACHE_HOME=os.path.abspath("sent"))
    assert "cannot be made" in err and "wrote" in err, err


main(globals())
