"""A stand-in for `rpicam-vid`."""

import sys

import cv2

# It sends the camera's frames round and round, in uneven pieces, and dies if they are taken away.
PROGRAM = f"""#!{sys.executable}
import itertools, os, pathlib, sys, time
folder = pathlib.Path(__file__).parent
(folder / "arguments").write_text(" ".join(sys.argv[1:]))
camera = folder / ("camera" + sys.argv[sys.argv.index("--camera") + 1])
rate = int(sys.argv[sys.argv.index("--framerate") + 1])
paths, started = sorted(camera.glob("*.jpg")), time.monotonic()
times = open(sys.argv[sys.argv.index("--save-pts") + 1], "w", buffering=1)
times.write("# timecode format v2\\n")
print("[0:00:09.1] [812]  INFO Camera camera_manager.cpp:326 libcamera v0.5", file=sys.stderr)
if not paths:
    sys.exit("ERROR: *** no cameras available ***")
# With a file named `behind`, its frames were taken ever longer ago.
pace = 0.1 if (folder / "behind").exists() else 1
os.write(1, b"junk")
for number, path in enumerate(itertools.cycle(paths)):
    time.sleep(max(started + number / rate - time.monotonic(), 0))
    frame = path.read_bytes()
    for piece in (frame[:9001], frame[9001:]):
        sys.stdout.buffer.write(piece)
        sys.stdout.flush()
    times.write("%.3f\\n" % ((time.monotonic() - started) * pace * 1000))
    print("#%d (30.00 fps) exp 9000.00 ag 1.00 dg 1.00" % number, file=sys.stderr)
"""


def install_rpicam(folder):
    (folder / "rpicam-vid").write_text(PROGRAM)
    (folder / "rpicam-vid").chmod(0o755)


def show_frames(folder, camera, pictures):
    (frames := folder / f"camera{camera}").mkdir(exist_ok=True)
    for number, picture in enumerate(pictures):
        (draft := frames / "draft").write_bytes(
            cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
        )
        draft.replace(frames / f"{number}.jpg")
