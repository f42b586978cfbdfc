from playwright.sync_api import expect
from test_viewer import press, until, where

from worldsim.racing import TRACK


def paint(red, green, blue):
    return (red > green + 80) & (red > blue + 80)


def test_keys_drive_the_car_and_r_resets_it(visit, client):
    with client.load_scene(TRACK) as world:
        car, page = world.vehicle("car"), visit(world.viewer_url)
        panel = page.locator("details", has_text="Arrows or WASD")

        def holds(*inputs):
            until(page, lambda: {name for name, held in car.state()["inputs"].items() if held} == set(inputs))

        expect(panel).to_contain_text("0 of 6")
        start = where(page, paint, 10)
        page.keyboard.down("ArrowUp")
        holds("up")
        world.step(120)
        expect(panel).to_contain_text("1 of 6")
        expect(panel).to_contain_text(f"{round(car.state()['speed_kmh'])} km/h")
        until(page, lambda: where(page, paint, 10)[0] > start[0] + 30)
        page.keyboard.down("a")
        holds("up", "left")
        page.keyboard.up("ArrowUp")
        holds("left")
        page.evaluate("dispatchEvent(new Event('blur'))")
        holds()

        page.get_by_label("Follow the car").check()
        until(page, lambda: where(page, paint, 10)[2] > 5 * start[2])
        page.keyboard.down("r")
        holds("reset")
        page.keyboard.up("r")
        holds()
        press(page, "Play")
        until(page, lambda: abs(car.pos[0] - 15) < 0.01 and abs(car.state()["speed_kmh"]) < 0.1)
