"""Pictures and videos of the generated deck."""

import cv2

from zotak_pi.game.cards import Card
from zotak_pi.sim.stage import lay_face, room


def picture_of(name, centre=(320, 240), degrees=4, card_px=300, on=None):
    return lay_face(room() if on is None else on, Card.parse(name), centre, degrees, card_px)


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1])
    return path


def write_video(path, *shots, rate=10):
    """Each shot is a picture and how many seconds it lasts."""
    size = shots[0][0].shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, size)
    for picture, seconds in shots:
        for _ in range(round(seconds * rate)):
            writer.write(picture)
    writer.release()
    return path
