import { expect, it } from 'vitest';
import { defineSettings, setting } from '../src/index.js';

class ShopSettings extends defineSettings({ SHOP_URL: setting.httpUrl, MAX_ITEMS: setting.count.default(20) }) {}

it("reads an app's own settings, and takes a blank one as unset", () => {
  const settings = new ShopSettings({ SHOP_URL: ' http://shop.test/ ', MAX_ITEMS: ' ', OTHER: 'x' });
  expect(settings).toEqual({ SHOP_URL: 'http://shop.test', MAX_ITEMS: 20 });
});

it('names an invalid setting, and not its value', () => {
  expect(() => new ShopSettings({ SHOP_URL: 'secret' })).toThrow(
    /^Invalid settings:\n {2}SHOP_URL: expected an http:\/\/ or https:\/\/ URL$/,
  );
});
