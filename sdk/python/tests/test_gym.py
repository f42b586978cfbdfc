import copy
import dataclasses
import gc

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import worldsim
from worldsim.gym import Task, WorldSimEnv
from worldsim.training import BatchTrainer

REACH = "worldsim/Reach-v0"
REGISTERED = [name for name in gymnasium.registry if name.startswith("worldsim/") and "PolyTrack" not in name]

# Counts up by its action from a random start, and ends at 3.
COUNTER = Task(
    scene={},
    action_space=Discrete(3, start=-1),
    randomize={"n": "floor(uniform(0, 3))"},
    actions={"n": "n + action"},
    observations=["n"],
    reward="10 * n + action",
    terminated="n >= 3",
    max_steps=5,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*(infinity|normalized space|not having a spec)")


def play(envs, steps, seed=3):
    envs.action_space.seed(0)
    history = [envs.reset(seed=seed)] + [envs.step(envs.action_space.sample()) for _ in range(steps)]
    envs.close()
    return history


@pytest.mark.parametrize("name", REGISTERED)
def test_registered_environments_pass_the_checker(name):
    with gymnasium.make(name, render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        assert env.unwrapped.render().std() > 10


def test_other_environments_pass_the_checker(client):
    for env in (COUNTER.make(), WorldSimEnv(client.base_url, render_mode="rgb_array")):
        with env:
            check_env(env)


@pytest.mark.parametrize("name", REGISTERED)
def test_slot_makes_no_difference(name):
    with gymnasium.make(name) as alone:
        alone.action_space.seed(0)
        actions = [alone.action_space.sample() for _ in range(700)]
        seen, over = [alone.reset(seed=1000)[0]], False
        for action in actions:
            observation, *outcome = (alone.reset()[0], 0, False, False) if over else alone.step(action)[:4]
            over = outcome[1] or outcome[2]
            seen.append(observation)
    count = 256 if name == REACH else 40  # more than one chunk of 32 lanes
    for slot in (0, count - 1):
        envs = gymnasium.make_vec(name, count)
        got, others = [envs.reset(seed=1000 - slot)[0][slot]], envs.action_space.sample()
        for action in actions:
            others[slot] = action
            got.append(envs.step(others)[0][slot])
        envs.close()
        np.testing.assert_array_equal(got, seen)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("reward", [COUNTER.reward, lambda observations, actions: 10 * observations[:, 0] + actions])
def test_autoreset_is_gymnasiums_own(mode, reward):
    ours = dataclasses.replace(COUNTER, reward=reward).make_vec(6, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    theirs = gymnasium.vector.SyncVectorEnv([COUNTER.make] * 6, autoreset_mode=mode)
    got, want = play(ours, 40), play(theirs, 40)
    assert any(step[2].any() for step in want[1:])
    for our_step, their_step in zip(got, want):
        np.testing.assert_equal(our_step[:-1], their_step[:-1])
        listed = [{key: list(value) for key, value in step[-1].items()} for step in (our_step, their_step)]
        np.testing.assert_equal(*listed)


def test_mask_resets_only_its_slots():
    envs = gymnasium.make_vec(REACH, 3, autoreset_mode="Disabled")
    envs.reset(seed=[5, None, 7])
    before = envs.step(envs.action_space.sample())[0]
    after, _ = envs.reset(seed=[7, 7, None], options={"reset_mask": np.array([False, True, False])})
    np.testing.assert_array_equal(after[[0, 2]], before[[0, 2]])
    np.testing.assert_array_equal(after[1], envs.reset(seed=7)[0][0])


def test_unseeded_environments_differ():
    assert len({gymnasium.make_vec(REACH, 1).reset()[0].tobytes() for _ in range(3)}) == 3


def test_vector_wrappers_work():
    envs = gymnasium.make_vec(REACH, 4, max_episode_steps=10)
    envs = wrappers.RecordEpisodeStatistics(envs)
    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(wrappers.RescaleAction(envs, 0, 1)))
    history = play(envs, 21)
    assert [history[step][-1]["episode"]["l"].tolist() for step in (10, 21)] == [[10] * 4] * 2
    clipped = wrappers.ClipAction(gymnasium.make_vec(REACH, 2))
    clipped.reset(seed=0)
    assert clipped.step(np.full((2, 2), 9, np.float32))[0][:, 2:4].max() < 5 / 60


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasiums_own_vectorisers_agree(mode):
    want = play(gymnasium.make_vec(REACH, 2), 5)
    np.testing.assert_equal(play(gymnasium.make_vec(REACH, 2, vectorization_mode=mode), 5), want)


def test_reach_is_solved_by_a_spring_and_not_by_chance():
    def arrivals(policy):
        envs = gymnasium.make_vec(REACH, 64)
        observations, arrived = envs.reset(seed=0)[0], np.zeros(64, bool)
        for _ in range(300):
            observations, _, terminated, _, _ = envs.step(policy(observations))
            arrived |= terminated
        return arrived.mean()

    rng = np.random.default_rng(0)
    assert arrivals(lambda seen: np.clip(3 * seen[:, 4:] - 1.5 * seen[:, 2:4], -1, 1)) == 1
    assert arrivals(lambda _: rng.uniform(-1, 1, (64, 2))) < 0.2


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (np.zeros((2, 3)), r"shape \(2, 3\); it must be \(3, 2\)"),
        ([[0, 0], [0, np.nan], [0, 0]], r"actions\[1\]\[1\] is NaN; it must be from -1 to 1"),
        (np.full((3, 2), 1.5), r"actions\[0\]\[0\] is 1.5"),
        ([["a", "b"]] * 3, "type <U1"),
    ],
)
def test_bad_actions_change_nothing(actions, message):
    envs = gymnasium.make_vec(REACH, 3)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        envs.step(actions)
    after = envs.step(np.ones((3, 2)))[0]
    envs.reset(seed=0)
    np.testing.assert_array_equal(after, envs.step(np.ones((3, 2)))[0])


def test_misuse_is_explained():
    def step(action=1, **changes):
        with dataclasses.replace(COUNTER, **changes).make() as env:
            env.reset()
            env.step(action)

    for call, kind, message in [
        (lambda: step(0.5), ValueError, "Discrete"),
        (lambda: step([1]), ValueError, r"shape \(1,\); it must be \(\)"),
        (lambda: step(reward="m"), worldsim.WorldSimError, r'task.reward is "m": at column 1: there is no name'),
        (lambda: step(reward="log(-1)"), worldsim.WorldSimError, "reward gave NaN"),
        (lambda: step(reward=lambda *_: [np.inf]), ValueError, "gave inf for environment 0"),
        (lambda: step(reward=lambda *_: 1.0), ValueError, r"shape \(\)"),
        (lambda: step(scene={"gravty": [0, 0, 0]}), worldsim.WorldSimError, "gravity"),
        (lambda: step(action_space=[-1, 1]), TypeError, "Box or Discrete"),
        (lambda: COUNTER.make().step(1), gymnasium.error.ResetNeeded, "reset"),
        (lambda: COUNTER.make_vec(2).reset(seed=[1]), ValueError, "each of the 2"),
        (lambda: COUNTER.make_vec(2).reset(seed=1.5), ValueError, "a seed is 1.5"),
        (lambda: copy.deepcopy(COUNTER.make()), TypeError, "cannot be copied"),
        (lambda: COUNTER.make_vec(0), worldsim.WorldSimError, "count is 0"),
        (lambda: COUNTER.make(render_mode="human"), ValueError, "rgb_array"),
    ]:
        with pytest.raises(kind, match=message):
            call()


def test_scheduled_event_that_fails_is_a_warning():
    scene = {"events": [{"type": "remove", "tick": 1, "target": {"name": "nobody ✓"}}]}
    with dataclasses.replace(COUNTER, scene=scene, action_space=Box(-np.inf, np.inf, ())).make() as env:
        env.reset()
        env.step(-1e30)
        with pytest.warns(worldsim.WorldSimWarning, match="slot 0: tick 1: remove failed.*nobody ✓"):
            env.step(0)


def test_scene_that_is_adjusted_is_a_warning():
    scene = {"quality": "low", "entities": [{"pond": {"material": "water", "radius": 1}}]}
    with pytest.warns(worldsim.WorldSimWarning, match="coarsened"):
        dataclasses.replace(COUNTER, scene=scene).make().close()


def test_dead_server_is_one_exception_and_closing_is_quiet():
    with worldsim.launch() as client:
        envs = COUNTER.make_vec(2, base_url=client.base_url)
        envs.reset()
    with pytest.raises(worldsim.WorldSimError, match="connection_failed"):
        envs.step(np.zeros(2, int))
    envs.close()


def test_environments_leave_nothing_behind(client):
    COUNTER.make(base_url=client.base_url)
    gc.collect()
    assert client._http.json("GET", "/v1/envs") == {"envs": []}
    first, second = COUNTER.make(), COUNTER.make()
    shared = worldsim.Client(first._slots._http.base_url)
    first.close()
    assert len(shared._http.json("GET", "/v1/envs")["envs"]) == 1
    second.close()
    with pytest.raises(worldsim.WorldSimError, match="connection_failed"):
        shared.list_worlds()


def test_world_env(client, capsys):
    ball = {"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1, "mass": 2}
    env = WorldSimEnv(client.base_url, {"gravity": [0, 0, 0]}, [ball], 2, 2, "human", lambda seen, _: seen[3])
    with pytest.raises(RuntimeError, match="reset"):
        env.step(np.zeros(3))
    observation, info = env.reset(seed=2**63 + 1)
    assert observation == pytest.approx([0, 2, 0, *[0] * 9, 293.15])
    world = client.get_world(info["world_id"])
    assert (world["name"], world["config"]["seed"]) == (f"gym-{2**63 + 1}", 2**63 + 1)
    for action in ([11, 0, 0], [np.nan, 0, 0], [0, 0]):
        with pytest.raises(ValueError, match="from -10 to 10"):
            env.step(action)
    assert env.step([6, 0, 0])[1:4] == (pytest.approx(0.05), False, False)
    assert env.step([6, 0, 0])[1:4] == (pytest.approx(0.1), False, True)
    env.render()
    assert capsys.readouterr().out.startswith("tick 2: 1 bodies")
    assert env.reset(seed=2**63 + 1)[0].tolist() == observation.tolist()
    env.reset()
    assert info["world_id"] not in [world["id"] for world in client.list_worlds()]
    info = env.reset()[1]
    env.close()
    assert info["world_id"] not in [world["id"] for world in client.list_worlds()]
    with pytest.raises(ValueError, match="body_slots"):
        WorldSimEnv(body_slots=0)


def test_cart_pole_follows_gymnasiums_equations():
    theirs = gymnasium.make("CartPole-v1").unwrapped
    theirs.reset()
    theirs.tau /= 100  # so that its own integrator adds no error
    with gymnasium.make("worldsim/CartPole-v0") as ours:
        seen, _ = ours.reset(seed=1)
        for step in range(500):
            action, theirs.state = int(seen @ [0.1, 0.3, 3, 0.6] > 0), seen.astype(float)
            for _ in range(100):
                expected = theirs.step(action)[0]
            seen, reward, terminated, truncated, _ = ours.step(action)
            assert seen == pytest.approx(expected, abs=0.003)  # of changes of 0.2 to 0.3 in a step
            assert (reward, terminated, truncated) == (1, False, step == 499)


def test_all_that_takes_a_base_url_takes_a_token(guarded):
    url, mint = guarded
    server = {"base_url": url, "token": mint("boss", "--role=admin")}
    with pytest.raises(worldsim.WorldSimError, match="401"):
        COUNTER.make(base_url=url)
    for env, size in ((COUNTER.make(**server), 1), (COUNTER.make_vec(2, **server), 2), (WorldSimEnv(**server), 13)):
        assert env.reset()[0].size == size
        env.close()
    assert len(BatchTrainer(**server).create(2)) == 2
