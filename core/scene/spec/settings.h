// The keys that say how a scene is run and judged, and not what is in it.
#pragma once

#include "core/scene/spec/common.h"

namespace kiln::spec {

using NumberOrRatio = std::variant<double, std::string>;
using FramePair = std::array<Int, 2>;
using Frames = std::variant<Int, FramePair, std::string>;

inline constexpr Range kRelativeError{0, 1, true};
inline constexpr Otherwise kByQuality{"by `quality`"};

struct Time {
  KILN_OBJECT("Time", "When frames are taken. The physics has its own clock, so these do not change the motion.");
  KILN_KEY(NumberOrRatio, fps, kFpsRange, Default{Timing().fps.frames},
           Written{R"(a positive number or a ratio such as "24000/1001")", "^[0-9 .eE+-]+(/[0-9 .eE+-]+)?$"},
           "The frame rate");
  KILN_KEY(double, duration, kTimeRange, kSeconds, Default{5}, "Of playback. The frames at both ends are written");
  KILN_KEY(Int, start_frame, Range{-1e9, 1e9}, Default{1}, "The number of the first frame");
  KILN_KEY(double, pre_roll, kTimeRange, kSeconds, Default{0}, "Simulated before the first frame, and not written");
  KILN_KEY(double, time_scale, Range{1e-6, 1e6}, Default{1},
           "Simulated seconds in a second of playback: 0.25 is slow motion");
  KILN_KEY(Int, samples_per_frame, Range{1, 1000}, Default{1}, "More than 1 adds sub-frames, for motion blur");
  KILN_KEY(Frames, frames, Range{-2e9, 2e9}, Otherwise{"all"},
           Written{R"(frames, as [1001, 1050] or "1001-1050")", "^ *-?[0-9]+ *([-:] *-?[0-9]+ *)?$"},
           "The part of the shot to write");
};

struct Solver {
  KILN_OBJECT("Solver", "Accuracy. Most scenes need only `quality`.");
  KILN_KEY(Quality, quality, Default{Quality::kFilm}, "Sets the defaults of the other keys");
  KILN_KEY(Integrator, integrator, Default{Integrator::kRk45}, "The method that moves bodies between contacts");
  KILN_KEY(double, step_rate, Range{1e-3, 1e7}, kPerSecond, kByQuality, "Physics steps in a simulated second");
  KILN_KEY(Int, substeps, Range{1, 1e5}, "Instead of `step_rate`: steps in a frame. It ties the motion to `fps`");
  KILN_KEY(double, tolerance, kRelativeError, kByQuality,
           "The contact solver stops when no contact's speed is wrong by more than this × gravity × the step");
  KILN_KEY(double, integration_tolerance, kRelativeError, kByQuality,
           "The error that `rk45` may make in a step, as a share of a body's size and speed");
  KILN_KEY(double, collision_tolerance, kGapRange, kLength, Otherwise{"by the bodies' size"},
           "The distance at which contacts are found. Unlike a collision margin, it leaves no gap at rest");
  KILN_KEY(Int, max_sweeps, Range{1, 1e6}, kByQuality, "Iterations of the contact solver in a churning heap");
};

struct Sleep {
  KILN_OBJECT("Sleep", "");
  KILN_KEY(bool, enabled, Default{true}, "`false` keeps every body awake, even one that was stored asleep");
};

struct Settle {
  KILN_OBJECT("Settle", "Only `kiln settle` reads these.");
  KILN_KEY(Names, locked, "Dynamic bodies that are held where they start, by name or pattern");
  KILN_KEY(double, rest_offset, kGapRange, kLength, Default{0},
           "Dynamic bodies settle as if they were this much thicker all round, like an engine's collision margin. It "
           "cannot thicken a `concave` or `soup` mesh, and a body that a bake wakes drops by it");
  KILN_KEY(double, stability_margin, Range{0, 30}, kDegrees, Default{0},
           "How far gravity may lean with nothing moving. Trying it takes time beyond `duration`");
  KILN_KEY(double, moved_far, kPositive, kLength, Otherwise{"1 m"},
           "A body whose centre of mass ends farther than this from its place is listed");
};

struct OutcomeSubjects {
  KILN_KEY_GROUP();
  KILN_KEY(Names, bodies, Alias{"body"}, Otherwise{"all"}, "The bodies that it is about, by name or pattern");
};

struct AsleepOutcome {
  KILN_OBJECT("Outcome: asleep", "The bodies have fallen asleep. With no `bodies`, so have the deformables.", "asleep");
  OutcomeSubjects subjects;
  KILN_KEY(Moment, by, kTimeRange, kSeconds, Otherwise{"the end"}, "Judged in the last frame at or before this time");
};

struct NoneLostOutcome {
  KILN_OBJECT("Outcome: none lost", "No body leaves `kill_bounds`, which the scene must have.", "none_lost");
  OutcomeSubjects subjects;
};

struct OverlapOutcome {
  KILN_OBJECT("Outcome: overlap", "No frame has a deep overlap.", "overlap");
  KILN_KEY(double, under, kRequired, kPositive, kLength, "The depth that no awake body's overlap may reach");
};

struct EndsInOutcome {
  KILN_OBJECT("Outcome: ends in", "The bodies are in a region in the last frame.", "ends_in");
  KILN_KEY(Names, bodies, Alias{"body"}, kRequired, "By name or pattern");
  KILN_KEY(Region, region, kRequired, "It must hold their centres of mass");
};

using Outcome = std::variant<AsleepOutcome, NoneLostOutcome, OverlapOutcome, EndsInOutcome>;

}  // namespace kiln::spec
