//go:build js

// Command worker is the server in a browser's web worker. viewer/page/worker.js starts it.
package main

import (
	"syscall/js"
	"time"

	"worldsim/internal/api"
	"worldsim/internal/host"
	"worldsim/internal/num"
)

// maxMemory leaves room for garbage in the 4 GB that wasm can address.
const maxMemory = 1e9

func main() {
	pool, start := num.NewPool(1, false), time.Now()
	pool.Clock = func() int64 { return int64(time.Since(start)) }
	worlds := host.New(pool)
	worlds.MaxMemory, worlds.Yield = maxMemory, yielder()
	server := api.New(worlds, nil)
	js.Global().Call("onKernelReady", js.FuncOf(func(_ js.Value, args []js.Value) any {
		go newExchange(args[1]).answer(server, args[0])
		return nil
	}))
	select {}
}

// yielder returns a function that waits for a turn of the browser's event loop. Go hands the thread back only when
// every goroutine waits, so a world that is behind would otherwise never hear "pause". A timer would cost 4 ms.
func yielder() func() {
	channel := js.Global().Get("MessageChannel").New()
	var waiting []chan struct{} // there is one thread
	channel.Get("port1").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
		close(waiting[0])
		waiting = waiting[1:]
		return nil
	}))
	return func() {
		turn := make(chan struct{})
		waiting = append(waiting, turn)
		channel.Get("port2").Call("postMessage", nil)
		<-turn
	}
}
