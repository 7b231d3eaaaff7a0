"""A picture as another camera, in other light, might have taken it."""

import cv2
import numpy as np


def varied(picture, rng, *, harshness=1.0):
    """`rng` is NumPy's. At a harshness of 2, many cards cannot be read by eye."""
    height, width = picture.shape[:2]
    side = int(max(height, width) * 1.15)
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = (corners - (width / 2, height / 2)) @ turn * rng.uniform(0.7, 0.85) + side / 2
    moved += rng.normal(0, 0.015 * side * harshness, (4, 2))
    slant = cv2.getPerspectiveTransform(corners, np.float32(moved))
    table = np.median(picture[[0, -1]].reshape(-1, 3), axis=0).tolist()
    light = cv2.warpPerspective(picture, slant, (side, side), borderValue=table)
    return relit(cv2.resize(light, (480, 480), interpolation=cv2.INTER_AREA), rng, harshness)


def relit(picture, rng, harshness, sharpness=1):
    """Other light, glare, blur, noise and compression. A small card needs more `sharpness`."""
    light, size = picture.astype(np.float32), picture.shape[1::-1]
    shade = np.exp(
        rng.normal(0, 0.15 * harshness, (3, 3, 1)) + rng.normal(-0.1, 0.08 * harshness, 3)
    )
    light *= cv2.resize(np.float32(shade), size)
    if rng.random() < 0.3:
        spot = np.zeros((12, 12), np.float32)
        spot[tuple(rng.integers(3, 9, 2))] = rng.uniform(30, 70) * harshness
        light += cv2.resize(spot, size, interpolation=cv2.INTER_CUBIC)[..., None]
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 1.3 * harshness) / sharpness)
    light += cv2.randn(np.empty_like(light), (0,) * 3, (rng.uniform(1, 4) * harshness,) * 3)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 92))]
    stored = cv2.imencode(".jpg", light.clip(0, 255).astype(np.uint8), quality)[1]
    return cv2.imdecode(stored, cv2.IMREAD_COLOR)
