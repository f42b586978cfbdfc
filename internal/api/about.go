package api

import (
	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/markup"
	"worldsim/internal/host"
	"worldsim/internal/render"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/grid"
	"worldsim/internal/world"
)

type healthReply struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
	Name    string `json:"name"`
}

func health(*call) (healthReply, error) { return healthReply{true, Version, "WorldSim"}, nil }

type versionReply struct {
	Version  string `json:"version"`
	Numerics int    `json:"numerics" doc:"Rises whenever the same commands give other bits"`
}

func version(*call) (versionReply, error) { return versionReply{Version, world.Numerics}, nil }

type capabilitiesReply struct {
	Systems   []string           `json:"systems"`
	Events    []string           `json:"events"`
	Materials []world.Material   `json:"materials" doc:"In the order of mat_id"`
	Tiers     []world.TierLimits `json:"tiers"`
	Limits    map[string]int     `json:"limits"`
	NotBuilt  []string           `json:"not_built"`
	Threads   int                `json:"threads"`
	SIMD      bool               `json:"simd" doc:"Whether the AVX2 kernels are in use"`
}

// notBuilt is the table that ends docs/limits.md.
var notBuilt = []string{
	"soft bodies", "cloth", "gases", "changes of phase", "radiation", "any use of a GPU",
	"kinematic loops", "muscles", "spatial tendons", "height fields", "mocap bodies", "COLLADA meshes",
	"an emulated ESP32", "SPI devices", "a DAC", "networking", "FreeRTOS", "several boards in a run", "audio waveforms",
	"speech recognition", "camera formats other than raw RGB",
	"encryption at rest", "rebalancing worlds between nodes", "more than one log stream",
}

func capabilities(c *call) (capabilitiesReply, error) {
	return capabilitiesReply{
		Systems: []string{"rigid", "fluid", "heat", "nbody", "laws", "entities", "grid", "robots", "board"}, Events: world.EventNames(), Materials: world.Materials(),
		Tiers: []world.TierLimits{world.Low.Limits(), world.Medium.Limits(), world.High.Limits()},
		Limits: map[string]int{
			"body_bytes": maxBodyBytes, "header_bytes": maxHeaderBytes, "streams": maxStreams,
			"memory_mb": int(c.host.MaxMemory / 1e6), "worlds": c.host.MaxWorlds, "snapshots_per_world": host.MaxSnapshots,
			"ticks_per_request": maxTicks, "events_per_list": world.MaxEvents, "probes_per_request": maxProbes,
			"worlds_per_batch": maxBatch, "events_per_batch": maxBatchEvents, "heat_cells_per_batch": maxBatchCells, "rows_per_batch": maxBatchRows,
			"bodies": world.MaxBodies, "particles": world.MaxParticles, "point_masses": world.MaxPointMasses,
			"joints": world.MaxJoints, "emitters_and_drains": world.MaxPorts, "heat_sources": world.MaxHeatSources, "running_forces": world.MaxForces, "queued_events": world.MaxQueue,
			"log_entries": world.MaxLog, "event_errors": world.MaxEventErrors, "substeps_per_tick": world.MaxSubsteps,
			"envs": host.MaxEnvs, "slots_per_env": maxSlots, "numbers_per_env_step": maxEnvNumbers, "image_side": render.MaxSide,
			"expression_bytes": expr.MaxLength, "expression_depth": expr.MaxDepth, "expression_operations": expr.MaxInstructions,
			"point_masses_for_energy": world.MaxMassesForEnergy, "rays_per_request": world.MaxRays,
			"retained_mb_per_world": c.host.Retain / 1e6, "log_entries_per_page": maxLogPage, "rollouts_per_request": maxBatch, "idempotency_key_bytes": maxKeyBytes,
			"hull_points": collide.MaxHullPoints, "hull_corners": collide.MaxHullCorners, "compound_parts": collide.MaxParts,
			"laws": world.MaxLaws, "events_fired_per_tick": world.MaxFired, "own_materials": world.MaxMaterials, "note_bytes": maxNoteBytes,
			"entities": entity.MaxEntities, "entity_bytes": entity.MaxBytes, "components": entity.MaxComponents, "fields_per_component": entity.MaxFields,
			"archetypes": entity.MaxArchetypes, "entity_values_as_json": maxJSONValues,
			"grid_side": grid.MaxSide, "grid_two_state_cells": grid.MaxBits, "grid_values": grid.MaxFloats, "grid_halo": grid.MaxHalo, "grid_workers": grid.MaxWorkers,
			"grid_values_as_json": maxGridValues, "grid_pixels": maxGridPixels, "grid_cells_per_frame": world.MaxFrameCells, "grid_values_in_history": world.MaxHistoryCells,
			"robots": world.MaxRobots, "robot_links": blueprint.MaxLinks - 1, "robot_dofs": blueprint.MaxDofs, "robot_solids": blueprint.MaxSolids, "xml_elements": markup.MaxElements,
			"mesh_vertices": collide.MaxMeshVertices, "mesh_triangles": collide.MaxMeshTriangles,
		},
		NotBuilt: notBuilt, Threads: c.host.Pool.Threads(), SIMD: c.host.Pool.SIMD(),
	}, nil
}
