// The tests of values again, as they run under a Content-Security-Policy that forbids making code.
import { avoidGeneratedCode } from "savestone";

avoidGeneratedCode();
await import("./values.test.ts");
