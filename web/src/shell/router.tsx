import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent as lazy,
  redirect,
} from "@tanstack/react-router";
import { Gate } from "@/features/auth/Gate";
import { Failure, Loading } from "@/ui/states";
import { NotFound } from "./NotFound";

const root = createRootRoute();
const shell = createRoute({ getParentRoute: () => root, id: "shell", component: Gate });
const inShell = { getParentRoute: () => shell };

const routeTree = root.addChildren([
  createRoute({
    getParentRoute: () => root,
    path: "welcome",
    component: lazy(() => import("@/features/auth/WelcomePage"), "WelcomePage"),
  }),
  shell.addChildren([
    createRoute({ ...inShell, path: "/", beforeLoad: () => redirect({ to: "/workflows", replace: true }) }),
    createRoute({ ...inShell, path: "workflows", component: NotFound }),
    createRoute({
      ...inShell,
      path: "users",
      component: lazy(() => import("@/features/users/UsersPage"), "UsersPage"),
    }),
    createRoute({
      ...inShell,
      path: "account",
      component: lazy(() => import("@/features/account/AccountPage"), "AccountPage"),
    }),
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultPreload: "intent",
  defaultPendingComponent: Loading,
  defaultPendingMinMs: 0,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: ({ error }) => <Failure error={error} retry={() => location.reload()} />,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
