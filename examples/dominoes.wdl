// Thirty dominoes in a ring, and a nudge.
{
  "name": "dominoes",
  "world": {"bounds": {"min": [-1.4, 0, -1.4], "max": [1.4, 0.5, 1.4]}, "systems": {"rigid": {"restitution": 0.1, "friction": 0.4}}},
  "entities": [
    {"domino 1": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.0, 0.14, 1.0], "quat": [0, 0.0, 0, 1.0]}},
    {"domino 2": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.1692, 0.14, 0.9856], "quat": [0, 0.0849, 0, 0.9964]}},
    {"domino 3": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.3335, 0.14, 0.9428], "quat": [0, 0.1692, 0, 0.9856]}},
    {"domino 4": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.4882, 0.14, 0.8727], "quat": [0, 0.2522, 0, 0.9677]}},
    {"domino 5": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.6288, 0.14, 0.7776], "quat": [0, 0.3335, 0, 0.9428]}},
    {"domino 6": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.7513, 0.14, 0.66], "quat": [0, 0.4123, 0, 0.911]}},
    {"domino 7": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.8521, 0.14, 0.5234], "quat": [0, 0.4882, 0, 0.8727]}},
    {"domino 8": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.9284, 0.14, 0.3717], "quat": [0, 0.5605, 0, 0.8281]}},
    {"domino 9": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.9779, 0.14, 0.2092], "quat": [0, 0.6288, 0, 0.7776]}},
    {"domino 10": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.9992, 0.14, 0.0408], "quat": [0, 0.6925, 0, 0.7214]}},
    {"domino 11": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.9917, 0.14, -0.1288], "quat": [0, 0.7513, 0, 0.66]}},
    {"domino 12": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.9556, 0.14, -0.2948], "quat": [0, 0.8046, 0, 0.5938]}},
    {"domino 13": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.8919, 0.14, -0.4522], "quat": [0, 0.8521, 0, 0.5234]}},
    {"domino 14": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.8026, 0.14, -0.5966], "quat": [0, 0.8935, 0, 0.4491]}},
    {"domino 15": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.6901, 0.14, -0.7237], "quat": [0, 0.9284, 0, 0.3717]}},
    {"domino 16": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.5577, 0.14, -0.8301], "quat": [0, 0.9566, 0, 0.2915]}},
    {"domino 17": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.4092, 0.14, -0.9124], "quat": [0, 0.9779, 0, 0.2092]}},
    {"domino 18": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.2489, 0.14, -0.9685], "quat": [0, 0.9921, 0, 0.1255]}},
    {"domino 19": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [0.0815, 0.14, -0.9967], "quat": [0, 0.9992, 0, 0.0408]}},
    {"domino 20": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.0883, 0.14, -0.9961], "quat": [0, 0.999, 0, -0.0442]}},
    {"domino 21": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.2555, 0.14, -0.9668], "quat": [0, 0.9917, 0, -0.1288]}},
    {"domino 22": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.4154, 0.14, -0.9096], "quat": [0, 0.9771, 0, -0.2126]}},
    {"domino 23": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.5633, 0.14, -0.8262], "quat": [0, 0.9556, 0, -0.2948]}},
    {"domino 24": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.695, 0.14, -0.719], "quat": [0, 0.9271, 0, -0.3748]}},
    {"domino 25": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.8066, 0.14, -0.5911], "quat": [0, 0.8919, 0, -0.4522]}},
    {"domino 26": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.895, 0.14, -0.4461], "quat": [0, 0.8503, 0, -0.5263]}},
    {"domino 27": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.9576, 0.14, -0.2882], "quat": [0, 0.8026, 0, -0.5966]}},
    {"domino 28": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.9925, 0.14, -0.1221], "quat": [0, 0.749, 0, -0.6625]}},
    {"domino 29": {"material": "ceramic", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.9989, 0.14, 0.0476], "quat": [0, 0.6901, 0, -0.7237]}},
    {"domino 30": {"material": "wood", "density": 1000, "shape": "box[hx=0.02, hy=0.14, hz=0.07]", "at": [-0.9764, 0.14, 0.2159], "quat": [0, 0.6261, 0, -0.7797]}}
  ],
  "events": [
    {"type": "apply_impulse", "tick": 30, "target": {"name": "domino 1"}, "impulse": [0.3, 0, 0], "at": [0, 0.26, 1]}
  ]
}
