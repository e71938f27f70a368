/**
 * Each scene is a lesson as the reviewer would save it, a later prompt that avoids the lesson's words, and the mistaken
 * call that the agent then makes. A model wrote them all, without reading the ranker or the matcher of checks. Never
 * change a scene because it is missed.
 *
 * A lesson with a `quote` was taught, and the agent worked out the others alone. No scene has a check of `edit` with
 * `needs`, because the mistake there is to stop early, which is not a call.
 */

import data from "./data.ts";
import infrastructure from "./infrastructure.ts";
import mobile from "./mobile.ts";
import services from "./services.ts";
import systems from "./systems.ts";
import web from "./web.ts";

export const SCENES = [...web, ...data, ...services, ...systems, ...mobile, ...infrastructure];
