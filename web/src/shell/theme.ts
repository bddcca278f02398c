import { create } from "zustand";

export type Theme = "system" | "light" | "dark";

export const useTheme = create<Theme>(() => (localStorage.getItem("theme") as Theme | null) ?? "system");

export function setTheme(theme: Theme) {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme, true);
}

document.documentElement.dataset.theme = useTheme.getState();
