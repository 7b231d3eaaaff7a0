# The buttons and lamps, which both builds have.
metadata:
  title: Buttons and lamps
connectors:
  Pi:
    type: Raspberry Pi header
    pins: [29, 31, 33, 35, 39, 11, 13, 15, 16, 18, 14]
    pinlabels: [GPIO5, GPIO6, GPIO13, GPIO19, GND, GPIO17, GPIO27, GPIO22, GPIO23, GPIO24, GND]
  Buttons:
    type: Momentary, normally open
    pinlabels: [deal, flop, noflop, end, common]
  Lamps:
    type: LED with a 330 ohm resistor in series
    pinlabels: [betting, hand, attention, box2, box3, cathodes]
cables:
  ButtonCable:
    colors: [WH, YE, BU, RD, BK]
  LampCable:
    colors: [GN, OG, RD, WH, GY, BK]
connections:
  - - Pi: [29, 31, 33, 35, 39]
    - ButtonCable: [1, 2, 3, 4, 5]
    - Buttons: [deal, flop, noflop, end, common]
  - - Pi: [11, 13, 15, 16, 18, 14]
    - LampCable: [1, 2, 3, 4, 5, 6]
    - Lamps: [betting, hand, attention, box2, box3, cathodes]
