export function followDesktop(): void {}
