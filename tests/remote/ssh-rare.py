#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""record --remote against a real ssh server: the rarer boards, programs and endings."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from command import peemu, rows, summary
from files import read, write
from rig import (PASSWORD, RIG, STUBBORN, TOP, board, booted, busiest, check_dropped, expect,
                 has_samples, is_quiet, on_terminal, own_peemu, record, start, wait_for)
from tap import main, same


def test_an_old_peemu_is_passed_over_and_so_is_a_tmp_where_nothing_runs():
    with own_peemu("echo unknown command >&2; exit 2"):
        board("mount -t tmpfs -o noexec none /tmp")
        try:
            out, err = record("--", "sh", "-c", "umask; readlink /proc/$PPID/exe")
        finally:
            board("umount /tmp")
    same(out.split()[0], board("umask").strip())
    assert out.split()[1].startswith("/var/tmp/peemu-agent-0/") and "unknown command" not in err, (out, err)


def test_a_copy_that_a_power_cut_left_short_is_sent_again():
    with own_peemu():
        record("--", "true")
        board("true >$(echo /tmp/peemu-agent-0/*/peemu)")
        assert "sending peemu" in record("--", "true")[1]


def test_a_32_bit_peemu_speaks_the_same_protocol():
    subprocess.run([TOP / "scripts/packaging/make-static", "armhf"], check=True, stdout=subprocess.DEVNULL)
    write("static/arm64/peemu", read(TOP / "build/static/armhf/peemu"))
    with own_peemu():
        _, err = record("--", "/work/plain", env={**os.environ, "PEEMU_STATIC": "static", "XDG_CACHE_HOME": os.getcwd()})
    assert "sending" in err and "fetched " in err and "cannot fetch" not in err, err
    assert read(RIG / "work/plain") in map(read, Path("peemu/binaries").iterdir())


def test_another_users_folder_is_not_used_and_a_full_one_is_named():
    with own_peemu():
        board("mkdir -m 777 /tmp/peemu-agent-0; chown user /tmp/peemu-agent-0;"
              "mount -t tmpfs -o size=64k none /var/tmp")
        try:
            _, err = record("--", "true", status=1)
            same(board("find /tmp/peemu-agent-0 /var/tmp -type f"), "")
        finally:
            board("umount /var/tmp")
    assert "in /var/tmp/peemu-agent-0; is it full?" in err and "cannot start peemu" in err, err
    assert not os.path.exists("run.rec")


def test_a_debug_file_and_a_deleted_program_are_fetched():
    note = subprocess.check_output(["readelf", "-n", RIG / "work/split"], text=True)
    build_id = note.split("Build ID: ")[1].split()[0]
    folder = f"/usr/lib/debug/.build-id/{build_id[:2]}"
    board(f"mkdir -p {folder}; cp /work/split.debug {folder}/{build_id[2:]}.debug")
    record("--", "/work/split.stripped")
    same(busiest(), "split_work")
    # It is stopped, so that it outlasts the recording on a host of any speed.
    record("--", "sh", "-c", "setsid /work/hidden & while [ $(cut -d ' ' -f 14 /proc/$!/stat) -lt 5 ];"
           "do :; done; kill -STOP $!; rm /work/hidden")
    board("killall -9 hidden")
    same(busiest(), "hidden_work")


def test_programs_with_no_build_id_belong_to_their_recording():
    board("cp /work/nameless /tmp/program")
    peemu("record", "--remote", "board", "-r", "2", "-o", "runs", "--", "/tmp/program", stdin=subprocess.DEVNULL)
    board("cp /work/second /tmp/program")
    record("--", "/tmp/program")
    same([busiest(path) for path in ("runs/run-1.rec", "runs/run-2.rec", "run.rec")],
         ["nameless_work", "nameless_work", "second_work"])
    _, err = record("--", "sh", "-c", "/tmp/program; cat /work/nameless >/tmp/program")
    assert "cannot fetch /tmp/program: it has changed" in err, err


def test_traced_calls_get_their_names():
    record("--functions", "--", "/work/traced")
    assert "traced_work" in {row["function"] for row in rows("run.rec", "functions", "--profile", "calls")}


def test_the_boards_refusal_replaces_nothing():
    write("run.rec", "earlier")
    assert "cannot run 'misspelt'" in record("--", "misspelt", status=127)[1]
    assert "99999" in record("-p", "99999", status=2)[1]
    same(sorted(os.listdir()), ["run.rec", "ssh.pids"])
    same(read("run.rec"), b"earlier")


def test_one_password_is_enough_and_a_second_ctrl_c_ends_anything():
    pid, terminal = on_terminal("--remote", "user@board", "--", "sh", "-c", STUBBORN)
    expect(terminal, b"password:")
    os.write(terminal, PASSWORD + b"\n")
    expect(terminal, b"ready")
    os.write(terminal, b"\x03")
    expect(terminal, b"Ctrl-C again")
    os.write(terminal, b"\x03")
    expect(terminal, b"to run.rec")
    same(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 1)
    assert is_quiet()
    same(summary("run.rec")["command"].split()[0], "sh")


def test_a_signal_ends_the_run_and_the_binaries_still_come():
    shutil.rmtree(RIG / "cache", ignore_errors=True)
    child = start("/work/plain; echo ready; exec sleep 1004")
    child.send_signal(signal.SIGINT)
    child.communicate()
    same(child.returncode, 128 + signal.SIGINT)
    assert is_quiet()
    same(busiest(), "plain_work")


def test_a_daemon_outlives_only_a_command_that_ends_by_itself():
    record("--", "sh", "-c", "sleep 1005 & setsid sleep 1006 & until [ $(cat /proc/$!/comm) = sleep ]; do :; done")
    same(board("cat /proc/$(pidof sleep)/cmdline; kill $(pidof sleep)"), "sleep\0" "1006\0")


def test_a_silent_link_leaves_a_recording_and_no_process():
    child = start(STUBBORN, env={**os.environ, "PEEMU_TIMEOUT": "15"})
    write("unplugged", "")
    check_dropped(child, "which was silent for 15 s")


def test_so_does_the_death_of_the_hosts_peemu():
    child = start(STUBBORN)
    child.kill()
    child.communicate()
    assert has_samples()
    wait_for(is_quiet)


def test_a_board_with_neither_the_module_nor_peemu_gives_a_profile():
    board("rmmod peemuperf")
    with own_peemu():
        record("--", "/work/plain")
    same(busiest(), "plain_work")


with booted():
    main(globals())
