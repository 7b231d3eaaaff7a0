import pytest

from tests.support import eventually
from zotak_pi.devices.rfid import bridge, pn532
from zotak_pi.devices.rfid.sensor import BoxAntenna, RfidSensor, ShoeAntenna
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Report, Sight
from zotak_pi.game.places import Place
from zotak_pi.sim.rfid.pico import Pico
from zotak_pi.sim.rfid.pn532 import Pn532

UID = "040E3BD2286B85"
TAGS = {
    "a": Card.parse("As"),
    "k": Card.parse("Kh"),
    UID: Card.parse("9h"),
}
QUIET = "- " * 20


def hear(antenna, scans):
    for scan in scans.split():
        antenna.hear(tuple(scan.strip("-")))


def said(reports):
    return [str(each.card or each.sight) for each in reports]


@pytest.mark.parametrize(
    ("scans", "expected"),
    [
        ("a a a", ["As"]),
        ("a - a - a - - a - - - a - a", ["As"]),
        (f"- k - - {QUIET} k - - - - - - k -", []),
        ("a a a ak a a a a a", ["As"]),
        ("x x x x", ["unidentified"]),
        ("a a a ak ak ak", ["As", "several"]),
        ("a k a k a k a k", ["As", "several"]),
        ("a - - - " * 8, ["As"]),
        ("a a a" + " k" * 20, ["As", "Kh"]),
        (f"a a a {QUIET}", ["As", "empty"]),
    ],
)
def test_what_a_box_makes_of_its_scans(scans, expected):
    reports = []
    hear(BoxAntenna(Place.BOX_2, TAGS.get, reports.append), QUIET + scans)
    assert said(reports) == ["empty", *expected]


def test_the_shoe_reports_each_enrolled_card_that_passes():
    reports = []
    hear(ShoeAntenna(TAGS.get, reports.append), QUIET + "a a - a x k -")
    assert reports == [
        Report(Place.SHOE, Sight.EMPTY),
        *(Report.of(Place.SHOE, TAGS[uid]) for uid in "ak"),
    ]


@pytest.mark.parametrize(("device", "driver"), [(Pico, bridge.scans), (Pn532, pn532.scans)])
def test_unplugging_is_a_fault_never_an_empty_box_and_mends_itself(
    tmp_path, opened, device, driver
):
    reader, reports = device(tmp_path / "reader"), []
    reader.put(0, UID) if device is Pico else reader.uids.append(UID)
    opened.enter_context(reader)
    sensor = RfidSensor(driver, reader.port, {0: Place.BOX_2}, TAGS.get, reports.append)
    sensor.start()
    opened.callback(sensor.stop)
    for change, awaited in ((reader.unplug, "9h"), (reader.plug_in, "fault"), (sensor.stop, "9h")):
        eventually(lambda awaited=awaited: said(reports)[-1:] == [awaited])
        change()
    assert set(said(reports)) == {"9h", "fault"} and UID not in repr(reports)
