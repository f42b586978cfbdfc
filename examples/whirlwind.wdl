// Laws of your own: a wind lifts corks in a spiral, and each that reaches the top starts again.
{
  "name": "whirlwind",
  "world": {"bounds": {"min": [-1, 0, -1], "max": [1, 3, 1]}},
  "constants": {"size": 0.08, "swirl": 3, "updraught": 5},
  "materials": {"cork": {"density": 240, "color": [0.85, 0.65, 0.35], "restitution": 0.2}},
  "entities": [
    {"a": {"material": "cork", "radius": "$size", "at": [0.6, 0.2, 0]}},
    {"b": {"material": "cork", "radius": "$1.2*size", "at": [0, 0.7, 0.6]}},
    {"c": {"material": "cork", "radius": "$0.8*size", "at": [-0.6, 1.2, 0]}},
    {"d": {"material": "cork", "radius": "$size", "at": [0, 1.7, -0.6]}},
    {"e": {"material": "cork", "shape": "box", "radius": "$0.8*size", "at": [0.4, 2.2, 0.4]}},
    {"stone": {"material": "ceramic", "radius": "$2*size", "at": [0, 0.2, 0]}}
  ],
  "laws": [
    {"name": "wind", "kind": "force", "on": "bodies",
     "set": {"force": "let wind = [-swirl*pz - 3*px, updraught, swirl*px - 3*pz] + normal([0, 0, 0], 1); 18*area*(wind - vel)"}},
    {"name": "again", "kind": "event", "on": "bodies", "where": "py > 2.7",
     "events": [{"type": "set_body", "target": {"id": "$id"}, "pos": "$[uniform(-0.7, 0.7), 0.2, 0.7]", "vel": [0, 0, 0]}]}
  ]
}
