# The camera build: a camera and an always-on LED strip in each well.
metadata:
  title: Cameras and their light
connectors:
  Pi:
    type: Raspberry Pi 5
    pinlabels: [CAM0, CAM1]
  Camera2: &camera
    type: Camera Module 3 Wide
    pinlabels: [CSI]
  Camera3: *camera
  Supply:
    type: 5 V, 2 A, apart from the Pi's
    pinlabels: [5V, GND]
  Strip2: &strip
    type: White LED strip
    pinlabels: [5V, GND]
  Strip3: *strip
cables:
  Ribbon2: &ribbon
    type: 22 to 15 way camera ribbon
    colors: [OG]
  Ribbon3: *ribbon
  Power2: &power
    colors: [RD, BK]
  Power3: *power
connections:
  - [Pi: [CAM0], Ribbon2: [1], Camera2: [CSI]]
  - [Pi: [CAM1], Ribbon3: [1], Camera3: [CSI]]
  - [Supply: [5V, GND], Power2: [1, 2], Strip2: [5V, GND]]
  - [Supply: [5V, GND], Power3: [1, 2], Strip3: [5V, GND]]
