import { useQuery } from "@tanstack/react-query";
import { Shell } from "@/shell/Shell";
import { Loaded } from "@/ui/states";
import { SignIn } from "./SignIn";
import { sessionQuery, UserContext } from "./session";

/** Signing in happens in place, so that the address that was asked for is kept. */
export function Gate() {
  return (
    <Loaded query={useQuery(sessionQuery)}>
      {({ user, needs_setup }) =>
        user ? (
          <UserContext key={user.id} value={user}>
            <Shell />
          </UserContext>
        ) : (
          <SignIn needsSetup={needs_setup} />
        )
      }
    </Loaded>
  );
}
