// Holds a Camera Module 3 (standard lens) over the board, on the end of a 20 mm square tube.
// In millimetres. It is printed with the camera's face on the bed.

// Field of view, along the board and across it
view = [66, 41];
pixels = [1536, 864];
// From the lens to the felt: above the players' eyes, and the dealer's hands
height = 750;
// Five cards with 12 mm between them, and room to lay them carelessly
board = [5 * 63.5 + 4 * 12 + 50, 88.9 + 50];
tube = 20.4;
wall = 3;

seen = [for (angle = view) 2 * height * tan(angle / 2)];
pixels_a_mm = pixels[0] / seen[0];
assert(seen[0] > board[0] && seen[1] > board[1], "raise the camera");
echo(height = height, seen = seen, pixels = pixels, pixels_a_mm = pixels_a_mm, lens_position = 1000 / height);

outer = tube + 2 * wall;
difference() {
    union() {
        translate([-18, -18, 0]) cube([36, 36, wall]);
        translate([18 - wall, -outer / 2, 0]) cube([45, outer, outer]);
    }
    translate([18, -tube / 2, wall]) cube([50, tube, tube]);
    // The lens looks down through the plate. The module's holes are 21 by 12.5 mm apart.
    translate([-6.5, -6.5, -1]) cube([13, 13, wall + 2]);
    for (x = [-12.5, 0], y = [-10.5, 10.5]) translate([x, y, -1]) cylinder(d = 2.3, h = wall + 2, $fn = 16);
    // An M4 bolt goes through the tube.
    translate([42, outer, outer / 2]) rotate([90, 0, 0]) cylinder(d = 4.4, h = 2 * outer, $fn = 20);
}
