# The camera build: a camera and a dimmable LED strip in each well.
metadata:
  title: Cameras and their light
connectors:
  Pi:
    type: Raspberry Pi 5
    pinlabels: [CAM0, CAM1, GPIO12, GPIO18, GND]
  Camera2: &camera
    type: Camera Module 3 Wide
    pinlabels: [CSI]
  Camera3: *camera
  Supply:
    type: 5 V, 2 A, apart from the Pi's
    pinlabels: [5V, GND]
  Switch2: &switch
    type: MOSFET module, 3.3 V logic
    pinlabels: [PWM, GND, VIN+, VIN-, OUT+, OUT-]
  Switch3: *switch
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
  Feed2: *power
  Feed3: *power
  Dim2: &dim
    colors: [YE, BK]
  Dim3: *dim
connections:
  - [Pi: [CAM0], Ribbon2: [1], Camera2: [CSI]]
  - [Pi: [CAM1], Ribbon3: [1], Camera3: [CSI]]
  - [Pi: [GPIO12, GND], Dim2: [1, 2], Switch2: [PWM, GND]]
  - [Pi: [GPIO18, GND], Dim3: [1, 2], Switch3: [PWM, GND]]
  - [Supply: [5V, GND], Feed2: [1, 2], Switch2: [VIN+, VIN-]]
  - [Supply: [5V, GND], Feed3: [1, 2], Switch3: [VIN+, VIN-]]
  - [Switch2: [OUT+, OUT-], Power2: [1, 2], Strip2: [5V, GND]]
  - [Switch3: [OUT+, OUT-], Power3: [1, 2], Strip3: [5V, GND]]
