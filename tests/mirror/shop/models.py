"""A host site's models."""

import uuid

from django.db import models


class Brand(models.Model):
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


class Tag(models.Model):
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


class Product(models.Model):
    name = models.TextField()
    sku = models.CharField(max_length=20, unique=True, null=True)  # noqa: DJ001
    brand = models.ForeignKey(Brand, null=True, on_delete=models.SET_NULL)
    tags = models.ManyToManyField(Tag)
    photo = models.FileField(blank=True)
    sales = models.DecimalField(max_digits=12, decimal_places=2, null=True)
    in_stock = models.BooleanField(default=True)
    children = models.IntegerField(db_default=0)

    def __str__(self):
        return self.name

    def get_absolute_url(self):
        return f"/products/{self.pk}/"


class Bargain(Product):
    class Meta:
        proxy = True


class Book(Product):
    pass


class Offer(models.Model):
    product = models.ForeignKey(Product, on_delete=models.CASCADE)

    def __str__(self):
        return f"offer {self.pk}"


class Article(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    headline = models.TextField()
    published_at = models.DateTimeField(null=True)

    def __str__(self):
        return self.headline
