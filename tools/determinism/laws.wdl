// Every kind of law on every system, with enough entities that threads share them.
{
  "world": {"seed": 8, "bounds": {"min": [0, 0, 0], "max": [1.2, 1.5, 0.5]}, "systems": {"fluid": {"h": 0.13, "c": 8}, "heat": {"res": [8, 8, 4]}, "nbody": {"enabled": true}}},
  "constants": {"k": 0.7, "middle": [0.6, 0.7, 0.25]},
  "materials": {"cork": {"density": 240}},
  "components": {"Agent": {"x": "float", "hops": "int", "label": {"type": "str", "default": "agent"}}},
  "entities": [
    {"pool": {"material": "water", "shape": "box[hx=0.6, hy=0.15, hz=0.25]", "at": [0.6, 0.15, 0.25]}},
    {"float": {"material": "cork", "shape": "box[r=0.12]", "at": "$middle", "angvel": [1, 2, 3], "temperature": 350}}
  ],
  "events": [
    {"type": "spawn_nbody", "pos": [1, 0, 0], "vel": [0, 1, 0], "mass": 2},
    {"type": "spawn_entities", "count": 9000, "components": {"Agent": {}}},
    {"type": "spawn_entities", "body": {"name": "float"}, "components": {"Agent": {}}}
  ],
  "laws": [
    {"kind": "force", "on": "bodies", "set": {"force": "-k*length(vel)*vel + normal([0, 0, 0], 3)", "torque": "-0.01*k*angvel"}},
    {"kind": "force", "on": "fluid", "set": {"fx": "m*sin(3*time + px)"}},
    {"kind": "force", "on": "nbody", "set": {"force": "-m*pos / length(pos)**2.5"}},
    {"kind": "flux", "on": "bodies", "set": {"power": "-5.67e-8*area*(temperature**4 - temperature_at(pos)**4)"}},
    {"kind": "flux", "on": "heat", "set": {"power": "1e4*volume*exp(-distance(pos, middle))"}},
    {"kind": "constraint", "on": "bodies", "set": {"pz": "middle.z"}},
    {"kind": "update", "on": ["Agent"], "set": {"agent.x": "(agent.x + uniform(0, 0.1) + (alive(id + 1) ? 0.1*tanh(entity(id + 1).agent.x) : 0)) % 7"}},
    {"kind": "update", "on": ["Agent", "BodyLink"], "set": {"bodylink.fx": "cos(agent.x) - bodylink.vx"}},
    {"kind": "event", "on": ["Agent"], "where": "agent.x > 6.9 and id % 50 == 0", "set": {"agent.hops": "agent.hops + 1"},
     "events": [{"type": "spawn_entities", "components": {"Agent": {"x": "$agent.x / 3"}}}, {"type": "despawn_entities", "ids": "$id"}]}
  ]
}
