// Holds a PN5180 module flat against the underside of the table, beneath a box. In millimetres.
// Use plastic screws, and keep metal at least 50 mm from the antenna.

// Measure your module: they differ
board = [70, 39, 1.6];
// Room for the parts on the board's underside
clearance = 5;
wall = 2.5;
ear = 12;

height = wall + clearance + board[2];
module block(size, from, to) translate([-size[0] / 2, -size[1] / 2, from]) cube([size[0], size[1], to - from]);

difference() {
    union() {
        block(board + 2 * [wall, wall, 0], 0, height);
        block([20, board[1] + 2 * (wall + ear)], height - wall, height);
    }
    block(board + [0.4, 0.4, 0], height - board[2], height + 1);
    block(board - [3, 3, 0], wall, height);
    // The pin header and its cable leave at one end.
    translate([board[0] / 2, 0, 0]) block([16, board[1] - 4], -1, height + 1);
    for (side = [-1, 1]) translate([0, side * (board[1] / 2 + wall + ear / 2), 0]) cylinder(d = 3.6, h = 20, $fn = 20);
}
