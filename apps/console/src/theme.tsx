const KEY = 'rookery.theme';

/** The styles pick each colour by the colour scheme, so that is all there is to set. */
export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? '';
}

export function ThemeSelect() {
  function choose(theme: string) {
    localStorage.setItem(KEY, theme);
    applyTheme();
  }
  return (
    <select
      aria-label="Theme"
      value={localStorage.getItem(KEY) ?? ''}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      <option value="">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
